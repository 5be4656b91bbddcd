package mad

import (
	"fmt"
	mathbits "math/bits"
	"slices"
	"strings"
)

// PortState is a port's logical state. In a Set, 0 means no change.
type PortState uint8

const (
	PortDown PortState = iota + 1
	PortInit
	PortArmed
	PortActive
)

func (s PortState) String() string { return nameOf(int(s), "Down", "Init", "Armed", "Active") }

// PhysState is a port's physical state. In a Set, 0 means no change.
type PhysState uint8

const (
	PhysSleep PhysState = iota + 1
	PhysPolling
	PhysDisabled
	PhysTraining
	PhysLinkUp
)

func (s PhysState) String() string {
	return nameOf(int(s), "Sleep", "Polling", "Disabled", "Training", "LinkUp")
}

func nameOf(value int, names ...string) string {
	if value < 1 || value > len(names) {
		return fmt.Sprintf("unknown (%d)", value)
	}
	return names[value-1]
}

// MTU is the encoded size of the largest payload: 1 is 256 bytes, 5 is 4096.
type MTU uint8

const (
	MTU256  MTU = 1
	MTU2048 MTU = 4
	MTU4096 MTU = 5
)

// Bytes decodes the size.
func (m MTU) Bytes() int { return 128 << m }

// Width is a set of link widths, as PortInfo encodes it.
type Width uint8

const (
	Width1X Width = 1 << iota
	Width4X
	Width8X
	Width12X
	Width2X
)

var (
	widthNames   = []string{"1X", "4X", "8X", "12X", "2X"}
	widestFirst  = []Width{Width12X, Width8X, Width4X, Width2X, Width1X}
	lanesOfWidth = []int{1, 4, 8, 12, 2}
)

// Widest returns the widest member of the set, or 0.
func (w Width) Widest() Width {
	for _, width := range widestFirst {
		if w&width != 0 {
			return width
		}
	}
	return 0
}

// Lanes returns the lane count of the widest member.
func (w Width) Lanes() int {
	w = w.Widest()
	if w == 0 {
		return 0
	}
	return lanesOfWidth[mathbits.TrailingZeros8(uint8(w))]
}

// AndNarrower returns what a port of this width can fall back to.
func (w Width) AndNarrower() Width {
	if w.Lanes() > 4 {
		w |= Width4X
	}
	return w | Width1X
}

func (w Width) String() string               { return setName(uint8(w), widthNames) }
func (w Width) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

func (w *Width) UnmarshalText(text []byte) error {
	return parseSet((*uint8)(w), string(text), "width", widthNames)
}

// Speed is a set of lane speeds. PortInfo spreads it over several fields.
type Speed uint8

const (
	SDR Speed = 1 << iota
	DDR
	QDR
	FDR10
	FDR
	EDR
	HDR
	NDR

	// BaseSpeeds are those of PortInfo's LinkSpeed fields, which use the same bits.
	BaseSpeeds = SDR | DDR | QDR
)

var (
	speedNames = []string{"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR"}
	// Nominal rates are those that tools print; data rates are after line coding.
	nominalLaneGbps = []float64{2.5, 5, 10, 10, 14, 25, 50, 100}
	dataLaneGbps    = []float64{2, 4, 8, 10, 13.64, 25, 50, 100}
)

// ExtendedSpeed decodes one of PortInfo's LinkSpeedExt fields.
func ExtendedSpeed(field uint8) Speed { return Speed(field << 4) }

// Extended encodes the set for PortInfo's LinkSpeedExt fields.
func (s Speed) Extended() uint8 { return uint8(s >> 4) }

// Fastest returns the fastest member of the set, or 0.
func (s Speed) Fastest() Speed { return Speed(uint16(1) << mathbits.Len8(uint8(s)) >> 1) }

// AndSlower returns what a port of this speed can fall back to.
func (s Speed) AndSlower() Speed { return s | (s.Fastest() - 1) }

// Gbps returns the nominal rate of a link of this speed and width.
func (s Speed) Gbps(width Width) float64 { return s.rate(nominalLaneGbps, width) }

// DataGbps returns the rate at which such a link carries bytes.
func (s Speed) DataGbps(width Width) float64 { return s.rate(dataLaneGbps, width) }

func (s Speed) rate(perLane []float64, width Width) float64 {
	if s == 0 {
		return 0
	}
	return perLane[mathbits.Len8(uint8(s))-1] * float64(width.Lanes())
}

func (s Speed) String() string               { return setName(uint8(s), speedNames) }
func (s Speed) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s *Speed) UnmarshalText(text []byte) error {
	return parseSet((*uint8)(s), string(text), "speed", speedNames)
}

func setName(set uint8, names []string) string {
	var members []string
	for bit, name := range names {
		if set&(1<<bit) != 0 {
			members = append(members, name)
		}
	}
	return strings.Join(members, ",")
}

func parseSet(set *uint8, text, what string, names []string) error {
	var parsed uint8
	for member := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		bit := slices.Index(names, strings.ToUpper(strings.TrimSpace(member)))
		if bit < 0 {
			return fmt.Errorf("%.40q is not a link %s: use %s", member, what, strings.Join(names, ", "))
		}
		parsed |= 1 << bit
	}
	*set = parsed
	return nil
}
