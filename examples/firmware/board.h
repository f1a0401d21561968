// What firmware.c needs of its board.
#pragma once

extern char board_stack[8192];

void board_print(const char* text);
