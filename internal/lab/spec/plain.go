package spec

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Plain is a switch or adapter that is only its chip: no slots, sensors or management.
type Plain struct {
	Switch bool
	Ports  int
	Speed  mad.Speed
	// Wide ports can also run 2X, 8X and 12X.
	Wide bool
	// Boards makes it a director, with that many such switch chips in its slots.
	Boards int
}

// MaxPlainBoards is the most that a plain director has.
const MaxPlainBoards = 256

// Device IDs from SDR to NDR. Tools choose by them which attributes to ask for.
var (
	plainSwitchIDs  = []uint16{0xb924, 0xb924, 0xbd36, 0xc738, 0xc738, 0xcb20, 0xd2f0, 0xd2f2}
	plainAdapterIDs = []uint16{0x5a44, 0x6278, 0x673c, 0x1003, 0x1003, 0x1013, 0x101b, 0x1021}
	plainName       = regexp.MustCompile(`^(switch|hca|director-([1-9]\d{0,2}))-([1-9]\d{0,2})-([a-z]dr|fdr10)(-wide)?$`)
)

// Model returns the name of the model, such as switch-36-qdr, hca-2-ddr or director-18-36-edr.
func (p Plain) Model() string {
	name := fmt.Sprintf("hca-%d-%s", p.Ports, strings.ToLower(p.Speed.Fastest().String()))
	if p.Boards > 0 {
		name = "director-" + strconv.Itoa(p.Boards) + strings.TrimPrefix(name, "hca")
	} else if p.Switch {
		name = "switch" + strings.TrimPrefix(name, "hca")
	}
	if p.Wide {
		name += "-wide"
	}
	return name
}

// WithPlain returns a catalog that has the named model, if the name is that of a plain one.
func WithPlain(catalog *hwprofiles.Catalog, model string) (*hwprofiles.Catalog, error) {
	parts := plainName.FindStringSubmatch(strings.ToLower(model))
	if parts == nil {
		return catalog, nil
	}
	if _, err := catalog.Board(model); err == nil {
		return catalog, nil
	}
	p := Plain{Switch: parts[1] != "hca", Wide: parts[5] != ""}
	p.Boards, _ = strconv.Atoi(parts[2])
	p.Ports, _ = strconv.Atoi(parts[3])
	if err := p.Speed.UnmarshalText([]byte(parts[4])); err != nil {
		return catalog, err
	}
	board := p.board()
	var models []*hwprofiles.Chassis
	if p.Switch {
		adapter := Plain{Ports: 1, Speed: p.Speed}.Model()
		var err error
		catalog, err = WithPlain(catalog, adapter)
		if err != nil {
			return catalog, err
		}
		models = append(models, &hwprofiles.Chassis{
			Model: board.Model, Title: board.Title, Product: "Switch", Adapter: adapter,
			SlotGroups: []hwprofiles.SlotGroup{{Kind: hwprofiles.Base, Accepts: []string{board.Model}, Fixed: true}},
		})
	}
	if p.Boards > 0 {
		board.Kind, board.Title = hwprofiles.Line, fmt.Sprintf("Plain board, %d %s ports", p.Ports, p.Speed)
		models[0].Title, models[0].Product = fmt.Sprintf("Plain director, %d chips of %d %s ports", p.Boards, p.Ports, p.Speed), "Director"
		models[0].SlotGroups = []hwprofiles.SlotGroup{{Name: "board", Count: p.Boards, Kind: hwprofiles.Line, Accepts: []string{board.Model}}}
	}
	extended, err := catalog.With([]*hwprofiles.Board{board}, models)
	if err != nil {
		return catalog, err
	}
	// After the check, which expects a wide socket to take up several chip ports.
	if p.Wide {
		board.Panel.Width |= mad.Width2X | mad.Width8X | mad.Width12X
	}
	return extended, nil
}

func (p Plain) board() *hwprofiles.Board {
	generation := bits.Len8(uint8(p.Speed)) - 1
	board := &hwprofiles.Board{
		Model: p.Model(), Title: fmt.Sprintf("Plain adapter, %d %s ports", p.Ports, p.Speed), Kind: hwprofiles.Adapter,
		Chips: &hwprofiles.Chips{
			Count: 1, Switch: p.Switch, Ports: p.Ports, VendorID: 0x0002c9, DeviceID: plainAdapterIDs[generation], Revision: 0xa0,
			Description: "HCA-1", Firmware: "1.0.0", Speed: p.Speed, MTUBytes: 2048, DataVLs: 8,
			GUIDs: hwprofiles.GUIDs{Base: 0x0002c90300800000, Block: 256},
		},
		Panel: &hwprofiles.Panel{Width: mad.Width4X, LEDs: []hwprofiles.LED{
			{Name: "physical", Color: hwprofiles.Green, Shows: hwprofiles.PhysicalLink},
			{Name: "logical", Color: hwprofiles.Amber, Shows: hwprofiles.LogicalLink},
		}},
	}
	if p.Speed >= mad.QDR {
		board.Chips.MTUBytes, board.Chips.ExtendedCounters = 4096, true
	}
	if p.Speed >= mad.HDR {
		board.Panel.Width |= mad.Width2X
	}
	if p.Switch {
		board.Title, board.Kind = fmt.Sprintf("Plain switch, %d %s ports", p.Ports, p.Speed), hwprofiles.Base
		board.Chips.DeviceID, board.Chips.Description = plainSwitchIDs[generation], "Switch"
		board.Chips.GUIDs = hwprofiles.GUIDs{Base: 0x0002c90200700000, Block: 2}
	}
	for port := 1; port <= p.Ports; port++ {
		board.Panel.Ports = append(board.Panel.Ports, [2]int{1, port})
	}
	return board
}
