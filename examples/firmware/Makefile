# `make run` builds the firmware with zig and runs it under qemu-system-arm.
SMELT ?= smelt
ZIG ?= zig
MACHINE = -target thumb-freestanding-eabi -mcpu=cortex_m3 -Os

firmware.elf: firmware.c board.c board.h board.ld sensor/libsensor.a
	$(ZIG) cc $(MACHINE) -Isensor -Isensor/smelt-runtime firmware.c board.c sensor/libsensor.a \
	  -T board.ld -Wl,--entry=board_reset -o $@

sensor/libsensor.a: sensor.wat
	$(SMELT) translate --target freestanding --standalone sensor sensor.wat
	$(MAKE) -C sensor CC="$(ZIG) cc" AR="$(ZIG) ar" CFLAGS="$(MACHINE)"

.PHONY: run
run: firmware.elf
	qemu-system-arm -machine lm3s6965evb -display none -monitor none -serial none -semihosting -kernel $<
