package names

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Address names a node or a port as host tools print it: by a GUID or by a LID.
type Address struct {
	GUID mad.GUID
	LID  mad.LID
	// Port is the number of a port on that node's chip, or 0 if none was given.
	Port int
}

// IsAddress reports whether a name is written as an address, rightly or not.
func IsAddress(name string) bool {
	start := strings.ToLower(name[:min(len(name), len("lid:"))])
	return strings.HasPrefix(start, "0x") || start == "lid:"
}

// ParseAddress reads 0x0008f1040396000d or lid:21, either of which may be followed by a port, as in lid:9/13.
func ParseAddress(name string) (address Address, err error) {
	node, port, hasPort := strings.Cut(strings.ToLower(name), "/")
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 8)
		address.Port = int(number)
		if err != nil || number == 0 {
			return address, fmt.Errorf("%.60q: after the slash comes the number of a port on the chip, such as lid:9/13", name)
		}
	}
	digits, isLID := strings.CutPrefix(node, "lid:")
	if !isLID {
		guid, err := strconv.ParseUint(strings.TrimPrefix(node, "0x"), 16, 64)
		address.GUID = mad.GUID(guid)
		if err != nil || guid == 0 {
			return address, fmt.Errorf("%.60q is not a GUID, which is 0x and up to 16 hex digits", name)
		}
		return address, nil
	}
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	lid, err := strconv.ParseUint(digits, base, 16)
	address.LID = mad.LID(lid)
	if err != nil || !address.LID.Unicast() {
		return address, fmt.Errorf("%.60q is not a LID; write lid:1 to lid:%d", name, mad.LastUnicastLID)
	}
	return address, nil
}

// Matches reports whether the address is that of an end port with these GUIDs and LIDs.
func (a Address) Matches(node, port mad.GUID, base mad.LID, lmc uint8) bool {
	if a.LID != 0 {
		return base != 0 && a.LID>>lmc == base>>lmc
	}
	return a.GUID == node || a.GUID == port
}
