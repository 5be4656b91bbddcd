package firmware

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/snmp"
	oaweb "github.com/isrsim/isrsim/internal/firmware/oa/web"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Health lists what a firmware shows of trouble. A trial reads just this, and blames a tool only for what stood there.
// It leaves out what every fault moves a little and no operator would alarm on, such as counts of packets and sweeps.
type Health struct {
	Reports []Report
	// Restless is a regular expression for what changes in the reports of a healthy chassis too: times and measurements.
	Restless string
	// Utilities are the commands that send MADs of their own, with the classes of those.
	Utilities map[string][]mad.Class
	Objects   []Object
	// Page is a path on the HTTPS listener, and ReadPage returns its rows on the model's goroutine.
	Page     string
	ReadPage func(*chassis.Chassis) []string
}

// Report is a show command. One that a model lacks is passed over.
type Report struct {
	Command string
	Subject Subject
	// Restless is added to that of the firmware.
	Restless string
}

// Subject is what a report is about, in the words of a trial's report.
type Subject string

// The subjects. In a log and a list of traps, only what has been added is a sign.
const (
	Ports    Subject = "port"
	Counters Subject = "counter"
	SM       Subject = "sm"
	Traps    Subject = "trap"
	Alarms   Subject = "alarm"
	Sensors  Subject = "sensor"
	Parts    Subject = "part"
	LEDs     Subject = "led"
	Log      Subject = "log"
)

// Object is an SNMP scalar or column.
type Object struct {
	Name string
	OID  snmp.OID
	Kind ObjectKind
}

// ObjectKind says how an object's values are compared.
type ObjectKind uint8

const (
	// State is compared exactly.
	State ObjectKind = iota
	// Count is a counter or the time of a change. That it has moved matters, and not how far.
	Count
	// Measurement is a sign only when it is far from the healthy value.
	Measurement
)

var (
	byDiscovery = []mad.Class{mad.ClassSubnet}
	byBoth      = []mad.Class{mad.ClassSubnet, mad.ClassPerformance}
)

var voltaireHealth = Health{
	Reports: []Report{
		{"alarms show", Alarms, ""},
		{"system show", Alarms, ""},
		{"port show", Ports, ""}, {"port show midplane", Ports, ""}, {"cable-config show", Ports, ""}, {"bad-ports show", Ports, ""},
		{"counters show", Counters, `(  \d+){4}`},
		{"pm errors show", Counters, `^Read .* ago; `},
		{"sm-info show", SM, ""}, {"sm-list show", SM, ""}, {"multicast show", SM, ""}, {"multicast refused show", SM, ""},
		{"sm-statistics show", SM, `^(heavy|light|table|MADs sent  ).*`},
		{"sensors show", Sensors, ""}, {"temperature show", Sensors, ""}, {"fans show", Sensors, ""}, {"power show", Sensors, ""},
		{"slot show", Parts, ""}, {"front show", Parts, ""}, {"rear show", Parts, ""}, {"smb-state show", Parts, ""},
		{"inventory show", Parts, ""}, {"module-firmware show", Parts, ""},
		{"leds show", LEDs, ""},
		{"event-log show severity warning kind trap all", Traps, `^\d+  `},
		{"event-log show severity warning all", Log, `.*  trap  .*|^\d+  `},
	},
	Restless: `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\b(\d+[dhms])+\b|-?[\d.]+( C| W| RPM|%)`,
	Utilities: map[string][]mad.Class{
		"netdiscover": byDiscovery, "netdiscover nodes": byDiscovery, "neighbors show": byDiscovery, "width-check": byDiscovery,
		"route-trace": byDiscovery, "madstat P": byDiscovery, "madstat N": byDiscovery, "madstat S": byDiscovery, "madstat M": byDiscovery,
		"port-verify": byBoth, "error-find": byBoth, "madstat C": {mad.ClassPerformance},
	},
	Objects: []Object{
		{"ifOperStatus", snmp.MIB2.With(2, 2, 1, 8), State},
		{"ifHighSpeed", snmp.MIB2.With(31, 1, 1, 1, 15), State},
		{"ifSpeed", snmp.MIB2.With(2, 2, 1, 5), State},
		{"ifAdminStatus", snmp.MIB2.With(2, 2, 1, 7), State},
		{"ifInErrors", snmp.MIB2.With(2, 2, 1, 14), Count},
		{"ifInDiscards", snmp.MIB2.With(2, 2, 1, 13), Count},
		{"ifOutDiscards", snmp.MIB2.With(2, 2, 1, 19), Count},
		{"ifLastChange", snmp.MIB2.With(2, 2, 1, 9), Count},
		{"entStateAlarm", snmp.MIB2.With(131, 1, 1, 1, 5), State},
		{"entStateOper", snmp.MIB2.With(131, 1, 1, 1, 3), State},
		{"entStateStandby", snmp.MIB2.With(131, 1, 1, 1, 6), State},
		{"entPhySensorOperStatus", snmp.MIB2.With(99, 1, 1, 1, 5), State},
		{"entPhySensorValue", snmp.MIB2.With(99, 1, 1, 1, 4), Measurement},
		{"entPhysicalClass", snmp.MIB2.With(47, 1, 1, 1, 1, 5), State},
		{"entLastChangeTime", snmp.MIB2.With(47, 1, 4, 1), Count},
		{"sysUpTime", snmp.MIB2.With(1, 3), Count},
	},
}

var cpqRack = snmp.OID{1, 3, 6, 1, 4, 1, 232, 22}

var oaHealth = Health{
	Reports: []Report{
		{"show health", Alarms, ""}, {"show enclosure status", Alarms, ""}, {"show topology", Alarms, ""},
		{"show enclosure powersupply all", Parts, ""}, {"show enclosure fan all", Parts, ""}, {"show oa status all", Parts, ""},
		{"show server list", Parts, ""}, {"show server names", Parts, ""}, {"show server status all", Parts, ""},
		{"show interconnect list", Parts, ""}, {"show interconnect status all", Parts, ""}, {"show fru", Parts, ""},
		{"show server port map all", Ports, ""}, {"show interconnect port map all", Ports, ""},
		{"show enclosure temp", Sensors, ""}, {"show server temp all", Sensors, ""}, {"show power", Sensors, ""},
		{"show syslog oa", Log, ""}, {"show syslog history", Log, ""}, {"show all", Log, ""},
	},
	Restless: `^\w{3} +\d+ \d\d:\d\d:\d\d|-?\d+C/ *-?\d+F|\d+ RPM \(\d+%\)|.*(Output|Available|Allocated|Present Power|Wattage used|Speed|consumed|Virtual Fan):.*`,
	Objects: []Object{
		{"cpqRackPowerSupplyCondition", cpqRack.With(2, 5, 1, 1, 1, 17), State},
		{"cpqRackPowerSupplyPresent", cpqRack.With(2, 5, 1, 1, 1, 16), State},
		{"cpqRackPowerSupplyStatus", cpqRack.With(2, 5, 1, 1, 1, 14), State},
		{"cpqRackPowerSupplyInputLineStatus", cpqRack.With(2, 5, 1, 1, 1, 15), State},
		{"cpqRackPowerEnclosureRedundant", cpqRack.With(2, 3, 3, 1, 1, 5), State},
		{"cpqRackPowerEnclosureCondition", cpqRack.With(2, 3, 3, 1, 1, 9), State},
		{"cpqRackCommonEnclosureFanCondition", cpqRack.With(2, 3, 1, 3, 1, 11), State},
		{"cpqRackCommonEnclosureFanPresent", cpqRack.With(2, 3, 1, 3, 1, 8), State},
		{"cpqRackCommonEnclosureTempCondition", cpqRack.With(2, 3, 1, 2, 1, 8), State},
		{"cpqRackCommonEnclosureTempCurrent", cpqRack.With(2, 3, 1, 2, 1, 6), Measurement},
		{"cpqRackCommonEnclosureManagerCondition", cpqRack.With(2, 3, 1, 6, 1, 12), State},
		{"cpqRackCommonEnclosureManagerRole", cpqRack.With(2, 3, 1, 6, 1, 9), State},
		{"cpqRackCommonEnclosureManagerPresent", cpqRack.With(2, 3, 1, 6, 1, 10), State},
		{"cpqRackCommonEnclosureManagerRedundant", cpqRack.With(2, 3, 1, 6, 1, 11), State},
		{"cpqRackServerBladeStatus", cpqRack.With(2, 4, 1, 1, 1, 21), State},
		{"cpqRackServerBladePowered", cpqRack.With(2, 4, 1, 1, 1, 25), State},
		{"cpqRackServerBladePresent", cpqRack.With(2, 4, 1, 1, 1, 12), State},
		{"cpqRackNetConnectorPresent", cpqRack.With(2, 6, 1, 1, 1, 13), State},
		{"cpqRackCommonEnclosureCondition", cpqRack.With(2, 3, 1, 1, 1, 16), State},
		{"cpqRackMibCondition", cpqRack.With(1, 3), State},
		{"sysUpTime", snmp.MIB2.With(1, 3), Count},
	},
	Page: oaweb.HealthPage, ReadPage: oaweb.Health,
}
