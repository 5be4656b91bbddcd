package chassis

import "time"

// Software is a release of the management firmware.
type Software struct {
	Version string
	Build   int
	Date    time.Time
}

// Software returns the release that the cards run. Version, build and day are observed; the hour is assumed.
func (c *Chassis) Software() Software {
	return Software{Version: "3.4.5", Build: 467, Date: time.Date(2007, time.October, 9, 11, 0, 0, 0, time.UTC)}
}
