package names

import (
	"fmt"
	"net/netip"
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
	node, _, _ := strings.Cut(strings.ToLower(name), "/")
	node = withHexPrefix(node)
	return strings.HasPrefix(node, "0x") || strings.HasPrefix(node, "lid:")
}

const (
	guidDigits = 16
	// minGUIDDigits allows for the leading zeros that ibnetdiscover leaves out.
	minGUIDDigits = 12
)

// withHexPrefix writes as 0x… a GUID that has colons or no prefix, and the GUID within a GID. It leaves other words alone.
func withHexPrefix(word string) string {
	digits := strings.ReplaceAll(word, ":", "")
	isHex := strings.Trim(digits, "0123456789abcdef") == ""
	isGrouped := len(digits) == guidDigits && !strings.Contains(word, "::")
	isPlain := digits == word && len(digits) >= minGUIDDigits && len(digits) <= guidDigits
	if isHex && (isGrouped || isPlain) {
		return "0x" + digits
	}
	if gid, err := netip.ParseAddr(word); err == nil && gid.Is6() {
		return fmt.Sprintf("0x%x", gid.AsSlice()[8:])
	}
	return word
}

// ParseAddress reads a GUID, a GID or lid:21, any of which may be followed by a port, as in lid:9/13.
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
		guid, err := strconv.ParseUint(strings.TrimPrefix(withHexPrefix(node), "0x"), 16, 64)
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
