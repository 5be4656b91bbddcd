#!/bin/sh
# Builds the sketch for an Uno without the Arduino IDE, into FOLDER/rig.elf and FOLDER/rig.hex.
# On Debian it needs gcc-avr, avr-libc and arduino-core-avr.
set -eu
out=${1:?usage: build.sh FOLDER}
avr=${ARDUINO_AVR:-/usr/share/arduino/hardware/arduino/avr}
core=$avr/cores/arduino

mkdir -p "$out"
avr-gcc -mmcu=atmega328p -DF_CPU=16000000L -DARDUINO=10807 -Os -fno-exceptions \
	-ffunction-sections -fdata-sections -Wl,--gc-sections -I"$core" -I"$avr/variants/standard" -o "$out/rig.elf" \
	-x c "$core/hooks.c" "$core/wiring.c" "$core/wiring_analog.c" "$core/wiring_digital.c" \
	-x c++ -std=gnu++11 "$core/main.cpp" "$core/abi.cpp" "$core/Print.cpp" "$core/WMath.cpp" \
	"$core/HardwareSerial.cpp" "$core/HardwareSerial0.cpp" "$(dirname "$0")/rig/rig.ino"
avr-objcopy -O ihex -R .eeprom "$out/rig.elf" "$out/rig.hex"
