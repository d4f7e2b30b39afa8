#pragma once
#include <cstdlib>
#define K(name, value) ([] { static const float knob_ = getenv(#name) ? atof(getenv(#name)) : (value); return knob_; }())
