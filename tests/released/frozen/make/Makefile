# Builds main.c and fib.wat with pkg-config. Set PKG_CONFIG_PATH to PREFIX/lib/pkgconfig unless smelt
# is installed under /usr or /usr/local.
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O3

SMELT := $(shell $(PKG_CONFIG) --variable=smelt smelt)
ifeq ($(SMELT),)
$(error pkg-config cannot find smelt: set PKG_CONFIG_PATH to PREFIX/lib/pkgconfig)
endif
SMELT_CFLAGS := $(shell $(PKG_CONFIG) --cflags smelt)
SMELT_LIBS := $(shell $(PKG_CONFIG) --libs smelt)

# The flags that keep translated C exact and fast depend on the compiler.
FAMILY := $(if $(findstring clang,$(shell $(CC) --version)),clang,gcc)
MODULE_CFLAGS := $(shell $(SMELT) targets --cflags $(FAMILY))

fibonacci: main.o fib.o
	$(CC) $(LDFLAGS) $^ $(SMELT_LIBS) -o $@

main.o: main.c fib.h
	$(CC) $(SMELT_CFLAGS) $(CFLAGS) -c $< -o $@

fib.o: fib.c fib.h
	$(CC) $(SMELT_CFLAGS) $(CFLAGS) $(MODULE_CFLAGS) -c $< -o $@

%.c %.h: %.wat $(SMELT)
	$(SMELT) translate $< -o $*.c

.PHONY: clean
clean:
	rm -f fibonacci main.o fib.o fib.c fib.h
