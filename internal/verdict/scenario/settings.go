package scenario

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
)

// settings has a chassis's configuration as single values, by paths such as snmp.traps.0.address.
// They may be secret and are only compared, so each is kept as a checksum.
type settings map[string]uint32

func settingsOf(config chassis.Config) settings {
	encoded, _ := json.Marshal(config) // settings are stored as JSON
	all := settings{}
	all.add("", encoded)
	return all
}

func (s settings) add(path string, value json.RawMessage) {
	var group map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case json.Unmarshal(value, &group) == nil:
		for key, inner := range group {
			s.add(path+key+".", inner)
		}
	case json.Unmarshal(value, &list) == nil:
		for index, inner := range list {
			s.add(path+strconv.Itoa(index)+".", inner)
		}
	default:
		s[strings.TrimSuffix(path, ".")] = crc32.ChecksumIEEE(value)
	}
}

// ownSettings has those that are not the factory's, by chassis.
func ownSettings(l *lab.Lab) map[string]settings {
	own := allSettings(l)
	for _, sw := range l.AllChassis() {
		if sw.Managed() {
			factory := settingsOf(sw.FactoryConfig())
			maps.DeleteFunc(own[sw.Name()], func(path string, value uint32) bool { return value == factory[path] })
		}
	}
	return own
}

// allSettings has those of every chassis, by its name.
func allSettings(l *lab.Lab) map[string]settings {
	all := map[string]settings{}
	for _, sw := range l.AllChassis() {
		if sw.Managed() {
			all[sw.Name()] = settingsOf(sw.Config())
		}
	}
	return all
}

// changedSettings names the groups in which a setting is not as it was, such as "snmp of sw1".
func changedSettings(l *lab.Lab, before map[string]settings) (groups []string) {
	for sw, now := range allSettings(l) {
		for path, value := range before[sw] {
			if now[path] != value {
				group, _, _ := strings.Cut(path, ".")
				groups = append(groups, group+" of "+sw)
			}
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// commission gives the chassis what every site sets, so that the factory's settings are a loss there as in a real room.
func commission(l *lab.Lab) (err error) {
	for index, sw := range l.AllChassis() {
		if sw.Managed() {
			err = cmp.Or(err, sw.Configure(func(config *chassis.Config) error {
				config.Contact = cmp.Or(config.Contact, "Cluster operations")
				config.Location = cmp.Or(config.Location, "Machine room, rack "+strconv.Itoa(index+1))
				return nil
			}))
		}
	}
	return err
}
