package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/verdict/scenario"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// upFlags are the flags of every command that brings up a lab.
type upFlags struct {
	// options takes the flags that need no checking.
	options           app.Options
	detach            bool
	clock, sm, listen string

	given func(flag string) bool
}

func (f *upFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	for name, port := range map[string]*uint16{"ssh": &f.options.Ports.SSH, "telnet": &f.options.Ports.Telnet, "snmp": &f.options.Ports.SNMP} {
		flags.Uint16Var(port, name+"-port", 0, "the first switch's `port` for "+name+"; further switches count on (default: the folder's last)")
	}
	flags.Uint16Var(&f.options.Ports.HTTPS, "https-port", 0, "the first enclosure's `port` for https; further enclosures count on (default: the folder's last)")
	flags.Uint16Var(&f.options.Ports.Web, "web-port", 0, "the `port` of the panel and the control API (default: the folder's last)")
	flags.BoolVar(&f.detach, "detach", false, "run in the background; return when the lab has settled")
	flags.StringVar(&f.clock, "clock", "real", "`pacing`: real, manual or a factor such as 60x")
	flags.Uint64Var(&f.options.Lab.Seed, "seed", room.DefaultSeed, "the `number` that all chance derives from")
	flags.StringVar(&f.sm, "sm", "auto", "`mode`: auto runs the embedded subnet manager, or one on the first host; none runs none")
	flags.BoolVar(&f.options.Resume, "resume", false, "go on where the folder's last lab stopped, its exercise included; with LAB, only if it was that lab, and otherwise start LAB")
	flags.BoolVar(&f.options.AllowReceivers, "allow-receivers", false, "send traps and syslog beyond loopback although the settings come from somebody else's recording")
	flags.BoolVar(&f.options.Cold, "cold", false, "start from power-on, so that the boot can be watched")
	flags.BoolVar(&f.options.Fresh, "fresh", false, "start from factory settings, discarding the lab's flash")
	flags.StringArrayVar(&f.options.Profiles, "profile", nil, "add the models of a profile `file`; each chassis in it is also a preset")
	addLibraryFlag(cmd, (*string)(&f.options.Exercises))
	flags.StringVar(&f.listen, "listen", "", "the IP `address` that listeners bind (default 127.0.0.1)")
	flags.BoolVar(&f.options.StandardPorts, "standard-ports", false, "give each chassis a loopback address with ports 22, 23, 161 and 443")
	flags.Func("serial", "put a console on a `line`: sw1=/dev/ttyUSB0[,38400,8N1], sw1=pty[,9600][,link=PATH], sw1=tcp:ADDRESS or sw1=rfc2217:ADDRESS", f.addSerial)
	flags.BoolVar(&f.options.AllowFactoryPasswords, "allow-factory-passwords", false, "let SSH and telnet listen beyond loopback with the public factory passwords")
	flags.BoolVar(&f.options.ModernPMA, "modern-pma", false, "give old chips the 64-bit counters that today's exporters read")
	flags.StringVar(&f.options.Ibsim, "ibsim", "", "also serve ibsim-run, under this IBSIM_SOCKNAME `name`")
	flags.Lookup("ibsim").NoOptDefVal = cmp.Or(os.Getenv("IBSIM_SOCKNAME"), "sim")
	flags.Func("rig", "the hardware rig link: a serial `DEVICE[,BAUD[,8N1]]`, or an address to listen on", func(text string) (err error) {
		f.options.Rig, err = app.ParseRigLine(text)
		return err
	})
	flags.Func("sensor", "let a sensor follow a file: `SENSOR=FILE[,scale=N][,stale=10s]`", func(text string) error {
		source, err := rig.ParseSource(text)
		f.options.Sensors = append(f.options.Sensors, source)
		return err
	})
}

func (e *env) addUpFlags(cmd *cobra.Command, flags *upFlags) {
	flags.register(cmd)
	e.CompleteFlag(cmd, "clock", subcommand.ClockNames)
	e.CompleteFlag(cmd, "sm", subcommand.Words("auto", "none"))
}

// parse returns the options that the flags ask for, all but the lab itself.
func (f *upFlags) parse() (options app.Options, err error) {
	options = f.options
	options.Pace, err = loop.ParsePace(f.clock)
	if err != nil {
		return options, subcommand.UsageError{Err: err}
	}
	if f.sm != "auto" && f.sm != "none" {
		return options, subcommand.Usagef("--sm %.40q: use auto or none", f.sm)
	}
	options.Lab.WithoutSM = f.sm == "none"
	if options.Exercises != "" {
		options.Exercises, err = scenario.LibraryOf(string(options.Exercises), "")
		if err != nil {
			return options, err
		}
	}
	if f.listen != "" && f.listen != "localhost" {
		options.Listen, err = parseListen(f.listen)
		if err != nil {
			return options, err
		}
		if options.StandardPorts {
			return options, subcommand.Usagef("--standard-ports chooses its own loopback addresses; leave out --listen")
		}
	}
	return options, nil
}

func parseListen(written string) (netip.Addr, error) {
	if written == "localhost" {
		written = "127.0.0.1"
	}
	address, err := netip.ParseAddr(written)
	if err != nil {
		return address, subcommand.Usagef("--listen %.60q: give an IP address without a port, such as 127.0.0.1 or 0.0.0.0", written)
	}
	return address, nil
}

// load fills in the lab. A flag that is given overrules what the lab's file says.
func (f *upFlags) load(load loader, options *app.Options) error {
	err := load(options)
	options.KeepPace = !f.given("clock")
	for _, flag := range []string{"seed", "sm", "cold", "fresh", "profile", "modern-pma"} {
		if f.given(flag) && (options.Resume && !options.ResumeIsOptional || options.Recording != "") {
			return subcommand.Usagef("a recording says how its lab was built; leave out --%s", flag)
		}
	}
	if f.given("seed") {
		options.Spec.Seed = nil
	}
	options.Spec.WithoutSM = options.Spec.WithoutSM && !f.given("sm")
	return err
}

// addSerial takes a --serial CHASSIS=LINE.
func (f *upFlags) addSerial(text string) error {
	name, rest, named := strings.Cut(strings.TrimSpace(text), "=")
	name = strings.ToLower(name)
	if !named || name == "" {
		return errors.New("write it like sw1=/dev/ttyUSB0,38400,8N1 or sw1=pty,9600")
	}
	line, err := termserver.ParseLine(rest)
	if err != nil {
		return err
	}
	if _, twice := f.options.Serial[name]; twice {
		return fmt.Errorf("%s has only one console", name)
	}
	if f.options.Serial == nil {
		f.options.Serial = map[string]termserver.Line{}
	}
	f.options.Serial[name] = line
	return nil
}

// maxEvidenceLines is how many of a twin's files, and of its inferences, a start lists.
const maxEvidenceLines = 20

// loader fills in which lab the options are for.
type loader func(*app.Options) error

// labNamed loads a preset, a lab file, a fabric dump or a recording; for "", the default preset.
func (e *env) labNamed(name string) loader {
	return func(options *app.Options) error {
		if options.Resume && name != "" {
			options.Resume, options.ResumeIsOptional = app.WasLastLab(options.Dir, name), true
		}
		if options.Resume {
			return nil
		}
		if !isPreset(name) && record.IsRecording(name) {
			options.Recording = name
			return nil
		}
		err := options.UseLab(name)
		subcommand.ShowEvidence(e.Err, options.Spec.Twin, maxEvidenceLines)
		for _, warning := range options.Spec.Warnings {
			fmt.Fprintln(e.Err, "warning:", text.Printable(warning))
		}
		return err
	}
}

func isPreset(name string) bool {
	return slices.ContainsFunc(subcommand.BuiltinPresets(), func(p subcommand.PresetEntry) bool { return strings.EqualFold(p.Name, name) })
}
