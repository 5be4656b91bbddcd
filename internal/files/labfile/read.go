package labfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

// maxExpanded is how many names all the patterns of a file can stand for.
const maxExpanded = 1_000_000

// reader turns a decoded file into a spec.
type reader struct {
	opener
	path string
	spec lab.Spec
	// chassis and hosts hold indexes into the spec, by lower-case name.
	chassis, hosts map[string]int
	expanded       int
	attachments    []attachment
	// warnedOfLine keeps a range of chassis to one warning.
	warnedOfLine int
	// bareHosts are those that the file adds to a base's without naming an adapter.
	bareHosts    []int
	hasBaseHosts bool
}

// attachment is hosts that want the next free ports of some switches.
type attachment struct {
	line     int
	hosts    []string
	switches string
}

func (r *reader) read(source string) error {
	f, err := decodeFile(source)
	if err != nil {
		return err
	}
	if err := r.readProfiles(f.Profiles); err != nil {
		return err
	}
	if err := r.admitModels(f); err != nil {
		return err
	}
	if err := r.readBase(f); err != nil {
		return err
	}
	spec := &r.spec
	spec.Name, spec.Source, spec.Catalog = cmp.Or(f.Name, nameAfter(r.path)), r.path, r.catalog
	if err := checkName(spec.Name); err != nil {
		return yamlfile.At(f.nameLine, err)
	}
	spec.AmbientCelsius, spec.ModernPMA, spec.WaitForReset = f.Ambient, f.ModernPMA, f.WaitForReset
	spec.Seed, spec.WithoutSM = f.Seed, f.SM == noSM || f.SM == "" && spec.WithoutSM
	if f.LMC != nil {
		spec.LMC = *f.LMC
	}
	if f.Listen != nil {
		spec.Listen = lab.ListenSpec{Address: string(f.Listen.Address), Web: string(f.Listen.Web)}
	}
	if err := eachNamed(r, f.Chassis, r.readChassis); err != nil {
		return err
	}
	for _, e := range f.Hosts {
		if err := r.readHosts(e); err != nil {
			return yamlfile.At(e.Line, err)
		}
	}
	if err := r.readCables(f.Cables); err != nil {
		return err
	}
	if len(spec.Chassis)+len(spec.Hosts) == 0 {
		return errors.New("the lab is empty; give it a base, a fat_tree, or chassis and hosts")
	}
	if err := r.readTwin(f.Twin); err != nil {
		return err
	}
	r.warnOfNoCables(f)
	r.warnOfIdleSM()
	r.warnOfTooFewLIDs()
	r.warnOfStrayHosts()
	r.warnOfSharedListeners()
	return r.readTrouble(f)
}

func (r *reader) expand(pattern string) ([]string, error) {
	expanded, err := names.Expand(pattern)
	r.expanded += len(expanded)
	if r.expanded > maxExpanded {
		return nil, fmt.Errorf("the file's ranges stand for more than %d names", maxExpanded)
	}
	return expanded, err
}

func (r *reader) each(pattern string, visit func(name string) error) error {
	names, err := r.expand(pattern)
	for _, name := range names {
		if err := visit(name); err != nil {
			return err
		}
	}
	return err
}

// eachNamed visits each entry once for every name that its key stands for.
func eachNamed[T any](r *reader, entries named[T], visit func(name string, line int, item *T) error) error {
	for index := range entries {
		e := &entries[index]
		if err := r.each(e.Key, func(name string) error { return visit(name, e.Line, &e.Value) }); err != nil {
			return yamlfile.At(e.Line, err)
		}
	}
	return nil
}

func (r *reader) readBase(f *file) (err error) {
	profiles := r.spec.Profiles
	switch tree := f.FatTree; {
	case tree != nil && f.Base != "":
		return yamlfile.Errorf(tree.Line, "a lab starts from a base or from a fat_tree, not from both")
	case tree != nil:
		r.spec, err = labspec.FatTree{
			Spines: cmp.Or(tree.Spines, 1), SpineModel: cmp.Or(tree.SpineModel, "isr9288"),
			Leaves: tree.Leaves, LeafModel: cmp.Or(tree.LeafModel, "isr9024"),
			Uplinks: tree.Uplinks, Hosts: tree.Hosts, Adapter: tree.Adapter,
		}.Spec(r.catalog)
		if err == nil && tree.Adapter != "" {
			_, err = r.catalog.Board(tree.Adapter)
		}
		err = yamlfile.At(tree.Line, err)
	case f.Base != "":
		err = yamlfile.At(f.baseLine, r.openBase(f))
	}
	r.spec.Profiles, r.catalog = profiles, cmp.Or(r.spec.Catalog, r.catalog)
	r.hasBaseHosts = len(r.spec.Hosts) > 0
	// The lines of a dump are not this file's.
	r.chassis, r.hosts = map[string]int{}, make(map[string]int, len(r.spec.Hosts)+len(f.Hosts))
	for index := range r.spec.Chassis {
		r.spec.Chassis[index].Line, r.chassis[strings.ToLower(r.spec.Chassis[index].Name)] = 0, index
	}
	for index := range r.spec.Hosts {
		r.spec.Hosts[index].Line, r.hosts[strings.ToLower(r.spec.Hosts[index].Name)] = 0, index
	}
	for index := range r.spec.Cables {
		r.spec.Cables[index].Line = 0
	}
	return err
}

// openBase keeps the names and the SM that a base had in the first releases, unless the file says otherwise, since the rest of a stored file goes by them.
func (r *reader) openBase(f *file) (err error) {
	r.spec, err = opener{r.files, r.catalog, true}.open(f.Base, filepath.Dir(r.path))
	if err != nil || f.Regroup || !r.spec.Regrouped {
		r.spec.Regrouped = false // the file has asked for it
		return err
	}
	r.spec, err = opener{r.files, r.catalog.Early(), true}.open(f.Base, filepath.Dir(r.path))
	r.spec.Warnings = append(r.spec.Warnings, fmt.Sprintf("%s:%d: the base has directors or managed switches that stay plain chips here; "+
		"\"regroup: true\" makes them whole, and gives switches other names", r.path, f.baseLine))
	return err
}

// admit checks the name of a new chassis or host.
func (r *reader) admit(name string) error {
	key := strings.ToLower(name)
	_, isChassis := r.chassis[key]
	_, isHost := r.hosts[key]
	switch {
	case isChassis || isHost:
		return fmt.Errorf("%s is the name of both a chassis and a host", name)
	case len(r.chassis)+len(r.hosts) >= labspec.MaxNodes:
		return fmt.Errorf("a lab can have at most %d switch chips and hosts, as a subnet has that many LIDs", labspec.MaxNodes)
	default:
		return checkName(name)
	}
}

// settle gives a value to something that an earlier entry of this file may have given another.
func settle(value *string, given, what string, earlierLine int) error {
	if given != "" && *value != "" && earlierLine != 0 && !strings.EqualFold(*value, given) {
		return fmt.Errorf("%s is %.40q here and %.40q on line %d", what, given, *value, earlierLine)
	}
	*value = cmp.Or(given, *value)
	return nil
}

func (r *reader) readHosts(e entry[hostItem]) error {
	item := &e.Value
	names, err := r.expand(e.Key)
	if err != nil {
		return err
	}
	usual, err := r.usualAdapter(item.Switch)
	if err != nil {
		return err
	}
	bays, err := r.expand(item.Bay)
	if err != nil {
		return err
	}
	if item.Bay != "" && len(bays) != len(names) {
		return fmt.Errorf("%q is %d hosts and %q is %d bays; give as many of each", e.Key, len(names), item.Bay, len(bays))
	}
	for position, name := range names {
		index, exists := r.hosts[strings.ToLower(name)]
		if !exists {
			if err := r.admit(name); err != nil {
				return err
			}
			index, r.hosts[strings.ToLower(name)] = len(r.spec.Hosts), len(r.spec.Hosts)
			r.spec.Hosts = append(r.spec.Hosts, lab.HostSpec{Name: name, Adapter: usual})
			if r.hasBaseHosts && item.Adapter == "" {
				r.bareHosts = append(r.bareHosts, index)
			}
		}
		host := &r.spec.Hosts[index]
		host.Line, host.Adapter, host.Serial = e.Line, cmp.Or(item.Adapter, host.Adapter), cmp.Or(item.Serial, host.Serial)
		if item.Bay != "" {
			host.Bay, host.Adapter = bays[position], item.Adapter
		}
		host.Router = host.Router || item.Router
		host.Off = item.Power == powerOff || host.Off && item.Power == ""
		if err := r.readChip(&host.Chip, &item.chipItem, 1); err != nil {
			return err
		}
	}
	if item.Switch != "" {
		r.attachments = append(r.attachments, attachment{e.Line, names, item.Switch})
	}
	return nil
}

// usualAdapter returns the model that suits the first of some switches, or else the lab's first.
func (r *reader) usualAdapter(switches string) (string, error) {
	model := labspec.DefaultPreset
	if switches != "" {
		names, err := r.expand(switches)
		if err != nil {
			return "", err
		}
		c, err := r.chassisOf(names[0])
		if err != nil {
			return "", err
		}
		model = c.Model
	} else if len(r.spec.Chassis) > 0 {
		model = r.spec.Chassis[0].Model
	}
	found, err := r.catalog.Chassis(model)
	if err != nil {
		return "", err
	}
	return found.Adapter, nil
}

// chassisOf returns the chassis that a name starts with.
func (r *reader) chassisOf(name string) (*lab.ChassisSpec, error) {
	first, _, _ := strings.Cut(name, "/")
	if index, known := r.chassis[strings.ToLower(first)]; known {
		return &r.spec.Chassis[index], nil
	}
	names := make([]string, len(r.spec.Chassis))
	for index, c := range r.spec.Chassis {
		names[index] = c.Name
	}
	return nil, suggest.Unknown("chassis", first, slices.Values(names))
}

func (r *reader) readTrouble(f *file) error {
	for _, item := range f.Faults {
		err := r.each(item.Target, func(target string) error {
			r.spec.Faults = append(r.spec.Faults, lab.FaultSpec{Line: item.Line, Kind: item.Kind, Target: target, Params: item.Params})
			return nil
		})
		if err != nil {
			return yamlfile.At(item.Line, err)
		}
	}
	for _, item := range f.Traffic {
		flow := lab.FlowSpec{Line: item.Line, Pattern: item.Pattern, Params: item.Params}
		for _, pattern := range item.Hosts {
			names, err := r.expand(pattern)
			if err != nil {
				return yamlfile.At(item.Line, err)
			}
			flow.Hosts = append(flow.Hosts, names...)
		}
		r.spec.Traffic = append(r.spec.Traffic, flow)
	}
	return nil
}
