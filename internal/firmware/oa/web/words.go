package web

import (
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

// The model has no Insight Display, but OpenHPI finds no enclosure without one. Its labels are a real one's.
const displayName, displayPart, displayFirmware = "BladeSystem c7000 Insight Display", "519349-001", "2.a.3"

// inputModulePart is a real enclosure's too.
const inputModulePart = "413374-B21"

// The words for a chassis.Health.
var (
	xmlStatus    = [...]string{"Unknown", "OK", "Degraded", "Non-Recoverable Error"}
	opStatus     = [...]string{"OP_STATUS_UNKNOWN", "OP_STATUS_OK", "OP_STATUS_DEGRADED", "OP_STATUS_NON-RECOVERABLE_ERROR"}
	sensorStatus = [...]string{"UNKNOWN", "OK", "CAUTION", "CRITICAL"}
)

var (
	powerModes   = map[chassis.PowerMode]string{chassis.NotRedundant: "NON_REDUNDANT", chassis.ACRedundant: "AC_REDUNDANT", chassis.SupplyRedundant: "POWER_SUPPLY_REDUNDANT"}
	portStatuses = map[chassis.PortStatus]string{chassis.PortOK: "OK", chassis.PortMismatch: "MISMATCH", chassis.PortNoConnect: "UNKNOWN"}
	// media has each network's word in the XML (only ETH was seen), for a module in SOAP, and for a port in SOAP.
	media = map[hwprofiles.Medium]struct{ xml, tray, fabric string }{
		"":                      {"MT", "NO_CONNECTION", "MT"},
		hwprofiles.Ethernet:     {"ETH", "NIC", "ETH"},
		hwprofiles.FibreChannel: {"FIB", "FC", "FIB"},
		hwprofiles.InfiniBand:   {"IB", "IB", "IFB"},
	}
)

func onOff(on bool) string           { return cli.Either(on, "ON", "OFF") }
func redundancy(s bays.State) string { return cli.Either(s.Redundant, "REDUNDANT", "NOT_REDUNDANT") }
func keying(s bays.State) string     { return cli.Either(s.Diagnostics.Keying, "MISMATCH", "OK") }
func role(s bays.State) string       { return cli.Either(s.Active, "ACTIVE", "STANDBY") }

func portAddress(port chassis.MappedPort) string { return strings.ToUpper(bays.DeviceID(port)) }

// mezzanines returns a blade's ports, card by card.
func mezzanines(blade bays.State) (cards [][]chassis.MappedPort) {
	for _, port := range blade.Slot.PortMap() {
		if port.Port == 1 {
			cards = append(cards, nil)
		}
		cards[len(cards)-1] = append(cards[len(cards)-1], port)
	}
	return cards
}

// cardOf returns the name, the type and the verdict of keying for a card's ports.
func cardOf(ports []chassis.MappedPort) (name, slotType, status string) {
	status = "OK"
	for _, port := range ports {
		if port.Status == chassis.PortMismatch {
			status = "MISMATCH"
		}
	}
	return fmt.Sprintf("%d-port %s adapter", len(ports), ports[0].Medium), cli.Either(ports[0].Mezzanine == 2, "TWO", "ONE"), status
}

// check is a diagnostic, with its names in the XML and in SOAP.
type check struct {
	xml, soap string
	failed    bool
}

func checksOf(d chassis.Diagnostics) []check {
	return []check{
		{"FRU", "internalDataError", d.FRU}, {"MgmtProc", "managementProcessorError", d.Processor},
		{"thermalWarning", "thermalWarning", d.ThermalWarning}, {"thermalDanger", "thermalDanger", d.ThermalDanger},
		{"Keying", "ioConfigurationError", d.Keying}, {"Power", "devicePowerRequestError", d.Power},
		{"Cooling", "insufficientCooling", d.Cooling}, {"Location", "deviceLocationError", false},
		{"Failure", "deviceFailure", d.Failure}, {"Degraded", "deviceDegraded", d.Degraded},
		{"AC", "acFailure", d.AC}, {"i2c", "i2cBuses", false}, {"oaRedundancy", "redundancy", d.Redundancy},
	}
}

// whenSound has a letter for each check of a sound part: y for one that is made, n for one that
// is not, and - for one that is not relevant. The fans' are assumed.
var whenSound = map[bays.Kind]string{
	bays.Enclosure:    "y-------nn--y",
	bays.Blade:        "yynnyyynyy---",
	bays.Interconnect: "ynyyyy--yy---",
	bays.Manager:      "yn------nn--n",
	bays.Supply:       "y------nyny--",
	bays.Fan:          "y------yyy---",
}

// diagnostics lists a part's checks under the names that name chooses. notMade is the word for a check that is not made.
func diagnostics(s bays.State, name func(check) string, notMade string) (all []element) {
	words := map[byte]string{'y': "NO_ERROR", 'n': notMade, '-': "NOT_RELEVANT"}
	for n, c := range checksOf(s.Diagnostics) {
		all = append(all, text(name(c), cli.Either(c.failed, "ERROR", words[whenSound[s.Kind][n]])))
	}
	return all
}
