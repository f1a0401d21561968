// The module "spectest", from which every script may import.
#ifndef SMELT_WAST_SPECTEST_H
#define SMELT_WAST_SPECTEST_H

#include <smelt/rt.h>

// Its kind is SMELT_MISSING if there is no such export.
smelt_extern smelt_spectest_export(smelt_name name, bool guarded);

#endif
