/* The only definition of the generated catalog image. Leave this file out to keep catalog.bin elsewhere. */
#include "byname.h"

#include "catalog.h"

const size_t byname_catalog_size = sizeof byname_catalog - CATALOG_PADDING;
