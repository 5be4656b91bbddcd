package chassis

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// Config is all that an operator can set. Both management cards share it.
//
// It is stored as JSON, and a stored one is laid over the factory
// settings. So every field has a tag, and omitempty only if its factory value is empty.
// Clone has to copy each list and table.
type Config struct {
	// Name is the switch's own, as its prompt shows it.
	Name     string `json:"name"`
	Contact  string `json:"contact"`
	Location string `json:"location"`
	// NameInFabric makes the name the node description of the switch's chips.
	NameInFabric bool `json:"name_in_fabric,omitempty"`

	Network NetworkConfig `json:"network"`
	Clock   ClockConfig   `json:"clock"`
	// Telnet says whether the telnet server takes logins.
	Telnet bool         `json:"telnet"`
	FTP    FTPConfig    `json:"ftp"`
	SNMP   SNMPConfig   `json:"snmp"`
	Syslog SyslogConfig `json:"syslog"`

	Access Access       `json:"access"`
	Ports  PortSettings `json:"ports,omitempty"`
	// PortDescriptions are by a port's name within the chassis, as Ports are.
	PortDescriptions map[string]string `json:"port_descriptions,omitempty"`
	// EmptySlots are those that are meant to stay empty, and so raise no alarm.
	EmptySlots []string `json:"empty_slots,omitempty"`

	Enclosure EnclosureConfig `json:"enclosure,omitzero"`

	SM sm.Config `json:"sm"`
}

// FactoryConfig returns the settings of a new switch.
func (c *Chassis) FactoryConfig() Config {
	config := Config{
		Network: NetworkConfig{Address: factoryAddress},
		Telnet:  true,
		SNMP:    SNMPConfig{Enabled: true, Communities: []string{"public"}},
		Syslog:  SyslogConfig{Facility: "local0"},

		Access: c.firmware.factoryAccess(),

		SM: sm.FactoryConfig(),
	}
	c.firmware.Settings(c, &config)
	if c.IsEnclosure() {
		c.factoryEnclosure(&config)
	}
	return config
}

// validate returns the first thing that is wrong with the settings, apart from single ports and places.
func (c Config) validate(f *Firmware) error {
	return cmp.Or(
		checkSystemName(c.Name),
		checkText("the contact", c.Contact, 0, maxTextBytes),
		checkText("the location", c.Location, 0, maxTextBytes),
		c.Access.validate(f),
		c.checkPortCounts(),
		c.Network.validate(),
		c.Clock.validate(),
		c.FTP.validate(),
		c.SNMP.validate(),
		c.Syslog.validate(),
		c.SM.Validate(),
	)
}

// Config returns the settings in force. They are never changed in place, so
// they may be read outside the model's goroutine; change them only through Configure.
func (c *Chassis) Config() Config { return c.config }

// Configure changes a copy of the settings, checks and saves it, and puts it
// into effect. If any of that fails, the settings stay as they were.
func (c *Chassis) Configure(change func(*Config) error) error {
	config := c.config.Clone()
	if err := change(&config); err != nil {
		return err
	}
	changed := config.placesChangedFrom(c.config)
	if err := cmp.Or(config.validate(c.firmware), changed.checkPorts(), c.checkPlaces(changed)); err != nil {
		return err
	}
	if c.drafting {
		c.config = config
		return nil
	}
	return c.adopt(config)
}

// adopt saves settings that have been checked, and puts them into effect.
func (c *Chassis) adopt(config Config) error {
	if err := flash.Save(&c.configFile, config); err != nil {
		return err
	}
	before := c.config
	c.config = config
	c.changePortSettings(before.Ports)
	if c.subnetManager != nil && !reflect.DeepEqual(config.SM, before.SM) {
		c.subnetManager.Configure(config.SM)
	}
	c.reconcile()
	c.Configured.Emit(config)
	return nil
}

// Clone returns a copy that shares nothing with the original, and so may be changed.
func (c Config) Clone() Config {
	c.SNMP.Communities, c.SNMP.Users, c.SNMP.Traps = slices.Clone(c.SNMP.Communities), slices.Clone(c.SNMP.Users), slices.Clone(c.SNMP.Traps)
	c.Syslog.Receivers, c.EmptySlots = slices.Clone(c.Syslog.Receivers), slices.Clone(c.EmptySlots)
	c.Ports, c.PortDescriptions = maps.Clone(c.Ports), maps.Clone(c.PortDescriptions)
	c.Access.Accounts, c.SM.Partitions = slices.Clone(c.Access.Accounts), slices.Clone(c.SM.Partitions)
	for index, account := range c.Access.Accounts {
		c.Access.Accounts[index].Keys = slices.Clone(account.Keys)
	}
	for index, partition := range c.SM.Partitions {
		c.SM.Partitions[index].Members = slices.Clone(partition.Members)
	}
	return c
}

// equal compares settings as they are stored, where an empty table is the same as none.
func (c Config) equal(other Config) bool {
	own, _ := json.Marshal(c) // it has nothing that JSON lacks
	others, _ := json.Marshal(other)
	return bytes.Equal(own, others)
}

// Draft lets edit work on settings that are not in force. While it runs, Config returns
// the draft, and Configure checks and changes only that. edit must do nothing else to the switch.
func (c *Chassis) Draft(draft *Config, edit func()) {
	inForce := c.config
	c.config, c.drafting = *draft, true
	edit()
	*draft, c.config, c.drafting = c.config, inForce, false
}

// overlay lays a part of a configuration, in JSON, over c. A group of settings
// keeps those that are not named; a list or a table is replaced whole.
func (c *Config) overlay(f *Firmware, partial []byte) error {
	clearNamed(reflect.ValueOf(c).Elem(), partial)
	decoder := json.NewDecoder(bytes.NewReader(partial))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(c)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("the setting %q cannot be the %s given; it takes a value of type %s", wrong.Field, wrong.Value, wrong.Type.Kind())
	} else if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "there is no setting", 1))
	}
	return cmp.Or(c.validate(f), c.checkPorts())
}

// wouldChange reports whether laying some parts over a configuration would make it another.
func wouldChange(f *Firmware, config Config, partials [][]byte) bool {
	trial := config.Clone()
	for _, partial := range partials {
		if trial.overlay(f, partial) != nil {
			return true
		}
	}
	return !trial.equal(config)
}

// clearNamed empties what partial names, because decoding would mix old and new items.
func clearNamed(value reflect.Value, partial []byte) {
	// Thresholds are a group of settings, although an array holds them. Emptied, the others would raise no event.
	if value.Type() == reflect.TypeFor[sm.Thresholds]() {
		return
	}
	var named map[string]json.RawMessage
	if value.Kind() != reflect.Struct || json.Unmarshal(partial, &named) != nil {
		value.SetZero()
		return
	}
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if inner, given := named[name]; given && name != "" && string(inner) != "null" {
			clearNamed(value.FieldByIndex(field.Index), inner)
		}
	}
}

// ExportConfig returns the settings in the form in which flash keeps them.
func (c *Chassis) ExportConfig() ([]byte, error) { return flash.Encode(configFormat, c.config) }

// ParseExport checks what ExportConfig made, and returns its settings. What it does not name has its factory value.
func (c *Chassis) ParseExport(export []byte) (Config, error) {
	config := c.FactoryConfig()
	partial, err := configFormat.Unwrap(export)
	if err == nil {
		err = config.overlay(c.firmware, partial)
	}
	return config, cmp.Or(err, c.checkPlaces(config))
}
