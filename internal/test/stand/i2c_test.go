package stand

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// kernelRules checks what i2c-dev.c and the kernel's loop over vectors do, on a power supply's PMBus address.
const kernelRules = `
import ctypes, errno, fcntl, os, struct
bus = os.open("/dev/i2c-0", os.O_RDWR)
fcntl.ioctl(bus, 0x0703, 0x58)
def fails(call, *arguments):
    try:
        call(bus, *arguments)
    except OSError as error:
        return error.errno
block = bytearray(9)
assert os.writev(bus, [b"\x99", b"", b"\x9a"]) == 2
assert os.readv(bus, [block]) == 9 and b"PSU-9024" in block, block
assert os.pwrite(bus, b"\x99", 5) == 1 and b"Voltaire" in os.pread(bus, 9, 0)
assert os.pwritev(bus, [b"\x9a"], 0) == 1 and os.preadv(bus, [block], 0) == 9 and b"PSU-9024" in block
assert fails(os.lseek, 0, 0) == errno.ESPIPE
data = ctypes.create_string_buffer(40)
for direction, size in (2, 2), (1, 9):
    assert fails(fcntl.ioctl, 0x0720, struct.pack("BBIP", direction, 0, size, ctypes.addressof(data))) == errno.EINVAL
unprepared = ctypes.create_string_buffer(struct.pack("HHHP", 0x58, 0x0401, 40, ctypes.addressof(data)))
assert fails(fcntl.ioctl, 0x0707, struct.pack("PI", ctypes.addressof(unprepared), 1)) == errno.EINVAL
print("as Linux")`

func TestI2CToolsAndIPMIFRU(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "i2cdetect")
	testenv.Program(t, "ipmi-fru")
	lab := harness.Up(t, "isr9024d", "--clock", "manual")
	report := harness.JSON[api.I2CReport](lab, "i2c")
	onBus := func(script string) string { return lab.Run("exec", "--i2c", "sw1", "--", "sh", "-ec", script) }
	fru := func(address string) string {
		file := lab.Dir + "/fru.bin"
		return onBus("i2ctransfer -y 0 w1@" + address + " 0 r256 | perl -ane 'print map { chr hex } @F' >" + file + "; ipmi-fru --fru-file=" + file + " 2>&1 || true")
	}

	harness.Contains(t, onBus("i2cdetect -y 0"), "20: 20 -- ", " -- 48 -- ", "50: 50 -- ", "70: 70 -- ")
	for _, mode := range []string{"b", "c", "i", "W"} {
		harness.Contains(t, onBus("i2cdump -y 0 0x50 "+mode), "00: 01 00 01 00 05 00 00 f9 01 04 17 c8 69 73 72 39")
	}
	harness.Contains(t, fru("0x50"), "Chassis Serial Number: "+report.Serial, "Product Name: ISR 9024D", report.GUID)

	// The third slot is psu2. Its channel stays selected for later programs, and across a rewind.
	onBus("i2cset -y 0 0x70 0x04")
	lab.Shell("isrsim pull sw1/fan; isrsim undo")
	harness.Contains(t, fru("0x51"), "Board Product Name: PSU-9024", "Board Serial Number: "+report.PSUs[1].Serial)
	harness.Contains(t, onBus("i2cget -y 0 0x58 0x8b w; i2cget -y 0 0x58 0x99 s"), "0x6000\n0x56 0x6f 0x6c 0x74 0x61 0x69 0x72 0x65\n")
	harness.Contains(t, onBus(python+` -c '
import fcntl, os
bus = os.open("/dev/i2c-0", os.O_RDWR)
fcntl.ioctl(bus, 0x0703, 0x58)
os.write(bus, b"\x9a")
print(os.read(bus, 9))'`), "PSU-9024")
	harness.Contains(t, onBus(python+" -c '"+kernelRules+"'"), "as Linux")

	lab.Run("fault", "add", "corrupt-eeprom", "sw1/psu2")
	harness.Contains(t, strings.ToLower(fru("0x51")), "checksum invalid")
	lab.Run("pull", "sw1/psu2")
	harness.Contains(t, onBus("i2ctransfer -y 0 r1@0x51 2>&1 || i2cget -y 0 0x20 0"), "No such device or address", "0xf4\n")
	lab.Run("fault", "add", "stuck-i2c", "sw1")
	harness.Contains(t, onBus("i2ctransfer -y 0 r1@0x50 2>&1 || true"), "Device or resource busy")
	lab.Run("power", "cycle", "sw1")
	harness.Contains(t, lab.Run("i2c", "--transfer", "r1@0x70 w1@0x50 0 r1"), "0x00 0x01\n")
	harness.Contains(t, lab.Run("i2c", "--map"), "0x70 0x08  0x2f     max31790  sw1/fan")
}
