package labfile

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/fabric"
)

type power string

const (
	powerOn  power = "on"
	powerOff power = "off"
)

func (power) Choices() []string { return []string{string(powerOn), string(powerOff)} }

type looseEnds string

const (
	looseFrom looseEnds = "from"
	looseTo   looseEnds = "to"
	looseBoth looseEnds = "both"
)

func (looseEnds) Choices() []string {
	return []string{string(looseFrom), string(looseTo), string(looseBoth)}
}

type cableKind string

func (cableKind) Choices() []string { return []string{string(fabric.Copper), string(fabric.Optical)} }

// emptySlot takes the place of a model.
const emptySlot = "empty"

type ipAddress string

func (a *ipAddress) UnmarshalText(text []byte) error {
	if _, err := netip.ParseAddr(string(text)); err != nil {
		return fmt.Errorf("%.60q is not an IP address such as 127.0.0.1", text)
	}
	*a = ipAddress(text)
	return nil
}

type version string

func (v *version) UnmarshalText(text []byte) error {
	*v = version(text)
	return fwimage.CheckVersion(string(text))
}

// endpoint is address:port, or :port.
type endpoint string

func (e *endpoint) UnmarshalText(text []byte) error {
	port := strings.TrimPrefix(string(text), ":")
	if _, err := strconv.ParseUint(port, 10, 16); err == nil {
		*e = endpoint(":" + port)
		return nil
	}
	if _, err := netip.ParseAddrPort(string(text)); err != nil {
		return fmt.Errorf("%.60q is neither a port nor an IP address and port such as 127.0.0.1:2222", text)
	}
	*e = endpoint(text)
	return nil
}

// checkName is strict, since names end up in paths, prompts and other tools' files.
func checkName(name string) error {
	if !topofile.IsUsableName(name) {
		return fmt.Errorf("%.70q cannot be a name: use up to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit", name)
	}
	return nil
}

// smMode says whether emulated subnet managers run.
type smMode string

const noSM smMode = "none"

func (smMode) Choices() []string { return []string{"auto", string(noSM)} }
