# shellcheck shell=bash
# Running programs that were built for another machine.
export WINEDEBUG=-all

# emulator_for TARGET: prints the command that runs its programs here.
emulator_for() {
  case $1 in
    *-windows*) echo wine ;;
    native | "$(uname -m)"-*) echo env ;;
    x86-*) echo qemu-i386 ;;
    powerpc64le-*) echo qemu-ppc64le ;;
    *) echo "qemu-${1%%-*}" ;;
  esac
}
