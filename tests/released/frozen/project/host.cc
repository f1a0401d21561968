// Prints what each module gives.
#include <iostream>

#include "seven.h"
#include "split-up.h"

smelt_status load_when_interrupted();

int main() {
  const split_up_Instance numbers = split_up_Instance::create().value();
  // The product rounds to 1, unless it is fused with the sum.
  std::cout << *numbers.call_load(8) << ' ' << *numbers.call_signs(0x80) << ' '
            << *numbers.call_multiply_add(1 + 0x1p-30, 1 - 0x1p-30, -1) << ' '
            << *seven_Instance::create()->call_f() << '\n'
            << smelt_status_text(numbers.call_load(65533).status()) << '\n'
            << smelt_status_text(load_when_interrupted()) << '\n';
}
