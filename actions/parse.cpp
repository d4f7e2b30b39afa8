#include "actions/parse.hpp"
