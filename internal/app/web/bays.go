package web

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// bayRow is where the midplane leads one of an enclosure's bays.
type bayRow struct {
	Bay   string    `json:"bay"`
	Host  string    `json:"host,omitempty"`
	Links []mapLink `json:"links" doc:"The switch's port on each module that is fitted"`
	Note  string    `json:"note,omitempty" doc:"Why the blade's adapter does not reach them. Not during an exercise"`
}

// bays has no rows for a chassis without blades.
func (p *Panel) bays(c *chassis.Chassis, concealed bool) []bayRow {
	rows, judge := []bayRow{}, survey(p.Lab, concealed)
	for _, bay := range c.Slots(hwprofiles.Server) {
		row := bayRow{Bay: bay.Name(), Links: []mapLink{}}
		if host := p.Lab.HostIn(bay); host != nil && bay.Part() != nil {
			row.Host = host.Name
		}
		for pins := range c.MidplaneLinks {
			end := slices.IndexFunc(pins[:], func(pin hwprofiles.Pin) bool { return pin.Slot == bay.Spec().Name })
			if end < 0 {
				continue
			}
			far := pins[1-end]
			if port := switchPortAt(c, far); port != nil {
				row.Links = append(row.Links, judge.link(c.Slot(far.Slot).PortName(far.Chip, far.Port), port))
			}
		}
		if blade := bay.Part(); !concealed && blade != nil && blade.Mezzanine != 0 {
			row.Note = fmt.Sprintf("its adapter is in mezzanine slot %d, which leads to other interconnect bays", blade.Mezzanine)
		}
		rows = append(rows, row)
	}
	return rows
}
