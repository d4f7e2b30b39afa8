#include "actions/action.hpp"
