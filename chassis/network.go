package chassis

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
)

// factoryAddress is assumed.
var factoryAddress = netip.MustParsePrefix("192.168.1.2/24")

// NetworkConfig sets up the management Ethernet port. It is modelled: the real machine's network stays as it is.
type NetworkConfig struct {
	// Address is the switch's own, with the length of its subnet's mask.
	Address netip.Prefix `json:"address"`
	Gateway netip.Addr   `json:"gateway"`
}

func (n NetworkConfig) validate() error {
	address := n.Address.Addr()
	switch {
	case !n.Address.IsValid() || !address.Is4() || !address.IsGlobalUnicast():
		return errors.New("the switch's address must be a unicast IPv4 address with a mask, such as 192.168.1.2/24")
	case n.Address.Bits() < 1 || n.Address.Bits() > 30:
		return fmt.Errorf("the mask of %s must be 1 to 30 bits long", n.Address)
	case address == n.Address.Masked().Addr() || address == n.Broadcast():
		return fmt.Errorf("%s is the first or last address of its subnet; use one between them", n.Address)
	case n.Gateway == address:
		return fmt.Errorf("%s cannot be both the switch's address and its gateway", address)
	}
	return checkOptionalHost("the gateway", n.Gateway)
}

// Mask returns the subnet's mask in dotted form.
func (n NetworkConfig) Mask() netip.Addr { return addressOf(^uint32(0) << (32 - n.Address.Bits())) }

// Broadcast returns the subnet's last address.
func (n NetworkConfig) Broadcast() netip.Addr {
	return addressOf(binary.BigEndian.Uint32(n.Address.Addr().AsSlice()) | ^uint32(0)>>n.Address.Bits())
}

func addressOf(bits uint32) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, bits)))
}

// CheckRoute says why the switch has no route to an address, or returns nil. A
// loopback address stands for the operator's own station, which needs no gateway.
func (c *Chassis) CheckRoute(to netip.Addr) error {
	switch n := c.config.Network; {
	case !c.hasEthernetLink():
		return fmt.Errorf("no route to %s: the management port has no link", to)
	case to.IsLoopback() || n.Address.Contains(to) || n.Address.Contains(n.Gateway):
		return nil
	case n.Gateway.IsValid():
		return fmt.Errorf("no route to %s: the gateway %s is outside the subnet %s", to, n.Gateway, n.Address.Masked())
	default:
		return fmt.Errorf("no route to %s: it is outside the subnet %s, and no gateway is set", to, n.Address.Masked())
	}
}

func checkOptionalHost(what string, address netip.Addr) error {
	if address.IsValid() && (!address.Is4() || !address.IsGlobalUnicast() && !address.IsLoopback()) {
		return fmt.Errorf("%s cannot be %s; use one host's IPv4 address", what, address)
	}
	return nil
}

func checkReceiverAddress(address netip.AddrPort) error {
	var incomplete error
	if !address.IsValid() || address.Port() == 0 {
		incomplete = errors.New("a receiver needs an address and a port, such as 127.0.0.1:1162")
	}
	return cmp.Or(incomplete, checkOptionalHost("a receiver", address.Addr()))
}

// MAC returns the management port's Ethernet address: the vendor's prefix and the GUID's last three bytes (assumed).
func (c *Chassis) MAC() [6]byte {
	if c.IsEnclosure() && c.master != nil {
		return c.master.CardMAC()
	}
	guid := binary.BigEndian.AppendUint64(nil, uint64(c.guid))
	return [6]byte(append(guid[:3], guid[5:]...))
}

// SNMPEngineID returns the vendor's enterprise number and the GUID, in the octets form of RFC 3411.
func (c *Chassis) SNMPEngineID() []byte {
	const newStyle, octets = 1 << 31, 5
	id := binary.BigEndian.AppendUint32(nil, newStyle|c.firmware.Enterprise)
	return binary.BigEndian.AppendUint64(append(id, octets), uint64(c.guid))
}
