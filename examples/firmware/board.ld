/* QEMU's lm3s6965evb. The stack comes first, so that passing its end would be a fault. */
MEMORY {
  flash : ORIGIN = 0x00000000, LENGTH = 256K
  ram : ORIGIN = 0x20000000, LENGTH = 64K
}
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > flash
  .module : { *libsensor.a:sensor.o(.text .text.*) } > flash
  .smelt : { *libsensor.a:*(.text .text.*) } > flash
  .text : { *(.text .text.*) } > flash
  .rodata : { *(.rodata .rodata.*) } > flash
  .stack (NOLOAD) : { *(.stack) } > ram
  .data : { data_start = .; *(.data .data.*) data_end = .; } > ram AT > flash
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss .bss.*) bss_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
