package twin

import (
	"cmp"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

// moment is when a tool ran.
type moment struct {
	time time.Time
	// dated is false if the time is only that of the file's last change.
	dated bool
	// zone is "" for a time in UTC. Otherwise the offset is not known, and only times with the same zone can be compared.
	zone string
}

var (
	// stamp is the line that isrsim collect or ibdiagnet2 puts above its output.
	stamp     = text.Pattern(`^# (?:isrsim collect \d+: taken|Running timestamp *:) (.*)$`)
	dateStart = text.Pattern(`^(?:[A-Z][a-z]{2},? [A-Z\d ][\w ]{3,30}:\d\d|\d{4}-\d\d-\d\d[T ]\d\d:)`)
	// zoneInDate follows the time of day. ibdiagnet2 writes both a name and an offset.
	zoneInDate  = text.Pattern(`:\d\d(?:[.,]\d+)?(?: [AP]M)?( ?[A-Z][A-Za-z]{2,4}|Z)?( ?[-+]\d\d(?::?\d\d)?)?(?: \d{4})?$`)
	dateLayouts = []string{
		time.ANSIC, time.DateTime, "2006-01-02T15:04:05", "Mon 2 Jan 2006 03:04:05 PM", "Mon Jan _2 03:04:05 PM 2006",
		"Mon _2 Jan 15:04:05 2006", "Mon, 2 Jan 2006 15:04:05", "Mon 2 Jan 2006 15:04:05",
	}
	// zoneHours leaves out names that several zones have, such as CST and IST.
	zoneHours = map[string]float64{
		"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MET": 1, "CEST": 2, "MEST": 2, "EET": 2, "SAST": 2, "EEST": 3, "IDT": 3, "MSK": 3,
		"PKT": 5, "WIB": 7, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "AEST": 10, "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13,
		"ADT": -3, "AST": -4, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
	}
)

// dateOf reads a line that collect, ibdiagnet2 or date(1) has written.
func dateOf(line string) (moment, bool) {
	if !strings.Contains(line, ":") {
		return moment{}, false
	}
	if parts := stamp().FindStringSubmatch(line); parts != nil {
		line = parts[1]
	}
	if len(line) > 48 || !dateStart().MatchString(line) {
		return moment{}, false
	}
	at := zoneInDate().FindStringSubmatchIndex(line)
	if at == nil {
		return moment{}, false
	}
	var zone [2]string
	for index := 1; index >= 0; index-- {
		if from, to := at[2+2*index], at[3+2*index]; from >= 0 {
			zone[index], line = strings.TrimSpace(line[from:to]), line[:from]+line[to:]
		}
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, line); err == nil {
			return inZone(date, zone[0], zone[1]), true
		}
	}
	return moment{}, false
}

func inZone(date time.Time, name, offset string) moment {
	if offset != "" {
		digits := strings.ReplaceAll(offset, ":", "") + "00"
		ahead, _ := time.ParseDuration(digits[:3] + "h" + digits[3:5] + "m") // a pattern has matched it
		return moment{time: date.Add(-ahead), dated: true}
	}
	if hours, known := zoneHours[name]; known {
		return moment{time: date.Add(-time.Duration(hours * float64(time.Hour))), dated: true}
	}
	return moment{date, true, cmp.Or(name, "local")}
}

// since returns the time from another moment to this one, and whether that is known.
func (m moment) since(other moment) (time.Duration, bool) {
	return m.time.Sub(other.time), m.zone == other.zone && !m.time.IsZero() && !other.time.IsZero()
}

func compareTimes(a, b *section) int {
	if a == b {
		return 0
	}
	return cmp.Or(a.taken.time.Compare(b.taken.time), text.CompareNames(a.file, b.file), a.before-b.before)
}

const (
	// copyTime is the most that lies between files which were copied together, and less than a tool takes.
	copyTime = 20 * time.Millisecond
	// sittingTime is how long somebody may take to run the tools for one incident. Output that is further apart shows two fabrics, and not a flap.
	sittingTime = time.Hour
)

// precedes reports that one section is known to be older than another by more than a margin.
func precedes(a, b *section, margin time.Duration) bool {
	span, known := b.taken.since(a.taken)
	if a.file == b.file && margin == copyTime {
		return a.before < b.before
	}
	return known && span > margin
}
