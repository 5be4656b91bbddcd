package labfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// cabling knows which ports the file's own cables have taken.
type cabling struct {
	cables []lab.CableSpec
	// lines holds the line of each taken port's cable, by lower-case name.
	lines map[string]int
}

func (c *cabling) add(cable lab.CableSpec) error {
	for _, port := range []string{cable.From, cable.To} {
		key := strings.ToLower(port)
		if line := c.lines[key]; line != 0 {
			return fmt.Errorf("%.80q already has a cable, from line %d", port, line)
		}
		if port != "" {
			c.lines[key] = cable.Line
		}
	}
	c.cables = append(c.cables, cable)
	return nil
}

func (c *cabling) has(port string) bool { return c.lines[strings.ToLower(port)] != 0 }

func (r *reader) readCables(entries named[cableItem]) error {
	r.spec.Cables = slices.DeleteFunc(r.spec.Cables, func(cable lab.CableSpec) bool { return r.outgrown(cable.From) || r.outgrown(cable.To) })
	own := cabling{make([]lab.CableSpec, 0, len(entries)), make(map[string]int, 2*len(entries))}
	for _, e := range entries {
		if err := r.readCable(e, &own); err != nil {
			return yamlfile.At(e.Line, err)
		}
	}
	if err := r.attachHosts(&own); err != nil {
		return err
	}
	// A cable of this file takes the place of the base's in the same port.
	isReplaced := func(cable lab.CableSpec) bool { return own.has(cable.From) || own.has(cable.To) }
	r.spec.Cables = append(slices.DeleteFunc(r.spec.Cables, isReplaced), own.cables...)
	return nil
}

// outgrown reports a port of the base that is gone, because this file has fitted a board with fewer sockets.
func (r *reader) outgrown(port string) bool {
	owner, rest, _ := strings.Cut(port, "/")
	slot, label, inSlot := strings.Cut(rest, "/")
	if !inSlot {
		return false
	}
	part := r.spec.Chassis[r.chassis[strings.ToLower(owner)]].Slots[slot]
	if part.Model == "" {
		return false
	}
	board, err := r.catalog.Board(part.Model)
	number, _ := strconv.Atoi(label)
	return err == nil && (board.Panel == nil || number > len(board.Panel.Ports))
}

func (r *reader) readCable(e entry[cableItem], own *cabling) error {
	item := &e.Value
	from, err := r.expand(e.Key)
	if err != nil {
		return err
	}
	to := make([]string, len(from))
	if item.To != "" {
		to, err = r.expand(item.To)
	}
	switch {
	case err != nil:
		return err
	case e.Key == "":
		return fmt.Errorf("the cable to %.80q needs a port to come from", item.To)
	case item.To == "" && item.Loose != looseTo && item.Loose != looseBoth:
		return fmt.Errorf("the cable from %.80q leads nowhere; name its other port, or say \"loose: to\"", e.Key)
	case len(from) > 1 && item.Serial != "":
		return fmt.Errorf("%q is %d cables, and a serial number is for one", e.Key, len(from))
	case !(math.Abs(item.Warmer[0]) <= fabric.MaxWarmer && math.Abs(item.Warmer[1]) <= fabric.MaxWarmer):
		return fmt.Errorf("a plug can be at most %d kelvin warmer or cooler than usual", fabric.MaxWarmer)
	case len(from) != len(to):
		return fmt.Errorf("%q is %d ports and %q is %d; both ends need as many", e.Key, len(from), item.To, len(to))
	}
	identity := fabric.Cable{Serial: item.Serial, Kind: fabric.CableKind(item.Kind), Meters: item.Meters, Vendor: item.Vendor, Part: item.Part, Warmer: item.Warmer}
	for index := range from {
		err := own.add(lab.CableSpec{
			Line: e.Line, From: r.portName(from[index]), To: r.portName(to[index]),
			Rating: upTo(item.Width, item.Speed), Identity: identity,
			Loose: [2]bool{item.Loose == looseFrom || item.Loose == looseBoth, item.Loose == looseTo || item.Loose == looseBoth},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// upTo rates a link, which unlike a port cannot refuse a lower rate. Zero stays no limit.
func upTo(width mad.Width, speed mad.Speed) (rating lab.Rating) {
	if width != 0 {
		rating.Widths = width.AndNarrower()
	}
	if speed != 0 {
		rating.Speeds = speed.AndSlower()
	}
	return rating
}

// portName lets a host's name stand for its port 1.
func (r *reader) portName(name string) string {
	if _, isHost := r.hosts[strings.ToLower(name)]; isHost {
		return name + "/1"
	}
	return name
}

// attachHosts cables the hosts that name a switch to the ports that no other cable has.
func (r *reader) attachHosts(own *cabling) error {
	if r.attachments == nil {
		return nil
	}
	inBase := map[string]bool{}
	for _, cable := range r.spec.Cables {
		inBase[strings.ToLower(cable.From)], inBase[strings.ToLower(cable.To)] = true, true
	}
	for _, a := range r.attachments {
		waiting := a.hosts
		err := r.each(a.switches, func(name string) error {
			c, err := r.chassisOf(name)
			if err != nil || len(waiting) == 0 {
				return err
			}
			sockets, err := c.Sockets(r.catalog)
			r.expanded += len(sockets)
			prefix := strings.ToLower(name) + "/"
			for _, socket := range sockets {
				key := strings.ToLower(socket)
				if len(waiting) == 0 || inBase[key] || own.has(key) || !strings.HasPrefix(key, prefix) {
					continue
				}
				if err := own.add(lab.CableSpec{Line: a.line, From: socket, To: waiting[0] + "/1"}); err != nil {
					return err
				}
				waiting = waiting[1:]
			}
			return err
		})
		if err == nil && len(waiting) > 0 {
			err = fmt.Errorf("%q has %d free ports, too few for %d hosts", a.switches, len(a.hosts)-len(waiting), len(a.hosts))
		}
		if err != nil {
			return yamlfile.At(a.line, err)
		}
	}
	return nil
}
