// Runs a plug-in on a Cortex-M with no operating system and no C library, and survives its traps.
#include <smelt/freestanding.h>

#include "board.h"
#include "sensor.h"

static char heap[2048];

static void report(void* context, uint32_t mean) {
  (void)context;
  const char text[] = {(char)('0' + mean / 10 % 10), (char)('0' + mean % 10), '\0'};
  board_print("the mean is ");
  board_print(text);
  board_print("\n");
}

static void check(smelt_status status) {
  if (status == SMELT_OK) return;
  board_print("trap: ");
  board_print(smelt_last_message());
  board_print("\n");
}

int main(void) {
  smelt_give_memory(heap, sizeof heap);
  smelt_give_stack(board_stack, sizeof board_stack);

  sensor_instance* sensor = NULL;
  check(sensor_create(&(sensor_imports){.import_board_report = report}, NULL, &sensor));
  if (!sensor) return 1;
  check(sensor_call_record(sensor, 0, 40));
  check(sensor_call_record(sensor, 64, 1));       // past its memory
  check(sensor_call_report_mean(sensor, 0));      // divides by zero
  check(sensor_call_report_mean(sensor, 50000));  // recurses too deeply
  check(sensor_call_record(sensor, 1, 44));
  check(sensor_call_report_mean(sensor, 2));
  sensor_destroy(sensor);
  return 0;
}
