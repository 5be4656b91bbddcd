package topofile

import (
	"cmp"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// OpenSM and ibdiagnet write a line for each link, with its two ends in braces. The oldest give no speed.
const listEnd = `\{ (SW|CA|Rt|RT)(-SM)? Ports:(\w{1,2}) SystemGUID:(\w{1,16}) NodeGUID:(\w{1,16}) PortGUID:(\w{1,16}) ` +
	`VenID:(\w{1,8}) DevID:(\w{1,8}) Rev:\w+ \{(.*)\} LID:(\w{1,4}) PN:(\w{1,2}) \}`

var listLine = text.Pattern(`^` + strings.ReplaceAll(listEnd+` `+listEnd, `\w`, `[0-9A-Fa-f]`) + ` PHY=(\S+) LOG=([A-Z]{3})(?: SPD=(\S+))?$`)

// ParseLinkList reads a subnet.lst of OpenSM or an .lst of ibdiagnet.
func ParseLinkList(source, listing string) (*Graph, error) {
	p := newParser(source)
	twoSided := false
	err := p.eachListed(listing, "a link list", func(line string) bool { return line[0] == '{' || strings.Contains(line, "PHY=") }, func(line string) error {
		parts := listLine().FindStringSubmatch(line)
		if parts == nil {
			return errGarbled
		}
		near, errNear := p.readListEnd(parts[1:12])
		far, errFar := p.readListEnd(parts[12:23])
		if err := cmp.Or(errNear, errFar); err != nil {
			return err
		}
		width, speed := p.readListedRate(parts[23], parts[25])
		near.State = stateNamed[parts[24]]
		far.State, twoSided = cmp.Or(far.State, near.State), twoSided || far.listed
		return p.join(p.line, near, far, width, speed)
	})
	if err != nil {
		return nil, err
	}
	p.warnOfOneSidedLinks(func(*Node) bool { return twoSided })
	return p.finish()
}

func (p *parser) readListEnd(fields []string) (*Port, error) {
	named := Node{Switch: fields[0] == "SW", Router: fields[0][0] == 'R', GUID: mad.GUID(number(fields[4], 16))}
	node, err := p.node(named.guidID())
	portNumber, ports := int(number(fields[10], 16)), int(number(fields[2], 16))
	if err != nil || portNumber < 1 || portNumber > maxPorts || ports > maxPorts {
		return nil, cmp.Or(err, errGarbled)
	}
	node.PortCount, node.SystemGUID, node.recorded = max(node.PortCount, ports), mad.GUID(number(fields[3], 16)), true
	// OpenSM prints the far end's device ID in the upper half, and early versions leave it 0.
	device := number(fields[7], 16)
	if device > 0xffff {
		device >>= 16
	}
	node.VendorID, node.DeviceID = cmp.Or(node.VendorID, uint32(number(fields[6], 16))&0xffffff), cmp.Or(node.DeviceID, uint16(device))
	node.hasVendorID, node.hasDeviceID = node.VendorID != 0, node.DeviceID != 0
	port := node.port(portNumber, p.line)
	if !node.Switch {
		port.GUID = mad.GUID(number(fields[5], 16))
		if fields[1] != "" {
			p.Origin, p.OriginPort = node.GUID, port.GUID
		}
	}
	p.address(p.line, port, number(fields[9], 16), false)
	p.describe(p.line, node, fields[8], false)
	return port, nil
}
