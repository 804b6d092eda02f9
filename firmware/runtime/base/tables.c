/* The only definition of the model's generated tables. */
#include "bn_base.h"

#include "tables.h"
