package boards

import (
	"strconv"
	"strings"
)

// ReserveSerial keeps the factory from handing out a serial number that some part brings along.
func (f *Factory) ReserveSerial(serial string) {
	if digits, ours := strings.CutPrefix(serial, "VLT"); ours {
		if number, err := strconv.ParseUint(digits, 10, 24); err == nil {
			f.serials = max(f.serials, int(number))
		}
	}
}
