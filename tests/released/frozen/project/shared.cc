// A shared library with a module in it.
#include "renamed.h"

smelt_status load_when_interrupted() {
  const renamed_Instance instance = renamed_Instance::create().value();
  instance.interrupt();
  return instance.call_load(8).status();
}
