package labfile

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/files/twin"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

type twinItem struct {
	Line       int
	Inferred   []labspec.Inference `json:"inferred" doc:"What no file showed, each with the line that it follows from."`
	Partitions string              `json:"partitions" doc:"The partitions of an SM that runs on a host, written as in partitions.conf."`
	Chips      []runningItem       `json:"chips" doc:"What the fabric's SM had set. It stands with sm: none."`
}

type runningItem struct {
	Line   int
	GUID   mad.GUID      `json:"guid" required:"" doc:"The chip's node GUID."`
	Active []int         `json:"active" doc:"The ports that are Active."`
	Armed  []int         `json:"armed" doc:"The ports that are Armed."`
	Routes string        `json:"routes" doc:"The unicast table from LID 0 on: two hex digits for each LID's port, ff for none."`
	PKeys  named[string] `json:"pkeys" doc:"Partition tables by port, such as 0x7fff 0x8001."`
}

func openFolder(files *text.Files, catalog *hwprofiles.Catalog, path string) (lab.Spec, error) {
	packed, err := files.Keep(path+"/", func() ([]byte, error) { return twin.Pack(path) })
	if err != nil {
		return lab.Spec{}, err
	}
	return parseArchive(catalog, path, packed)
}

func parseArchive(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	spec, err := twin.OfArchive(catalog, path, data)
	spec.Name = nameAfter(strings.TrimSuffix(path, ".gz"))
	return spec, err
}

func parseOutput(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	spec, err := twin.OfFile(catalog, path, data)
	spec.Name = nameAfter(path)
	return spec, err
}

func (r *reader) readTwin(item *twinItem) (err error) {
	if item == nil {
		return nil
	}
	if r.spec.Twin != nil {
		return yamlfile.Errorf(item.Line, "the base is tool output, which says all this; leave twin out")
	}
	read := &labspec.Twin{Inferred: item.Inferred, PartitionsConf: item.Partitions, Chips: map[mad.GUID]labspec.Running{}}
	if item.Partitions != "" {
		read.Partitions, _, err = twin.ParsePartitions("partitions", item.Partitions)
		if err != nil {
			return yamlfile.At(item.Line, err)
		}
	}
	known := map[mad.GUID]bool{}
	for chip := range r.spec.Chips {
		known[chip.GUID] = true
	}
	for _, chip := range item.Chips {
		if !known[chip.GUID] {
			r.warn(chip.Line, "no chip of the lab has the GUID %s, so this entry does nothing", chip.GUID)
		}
		read.Chips[chip.GUID], err = chip.read()
		if err != nil {
			return yamlfile.At(chip.Line, err)
		}
	}
	r.spec.Twin = read
	return nil
}

// maxPKeys is the longest partition table that a lab file can give.
const maxPKeys = 256

func (item runningItem) read() (running labspec.Running, err error) {
	running = labspec.Running{Active: item.Active, Armed: item.Armed, PKeys: map[int][]mad.PKey{}}
	running.Routes, err = hex.DecodeString(item.Routes)
	if err != nil || len(running.Routes) > int(mad.LastUnicastLID)+1 {
		return running, fmt.Errorf("routes takes two hex digits for each LID from 0 to at most %d", mad.LastUnicastLID)
	}
	for _, e := range item.PKeys {
		number, err := strconv.ParseUint(e.Key, 10, 8)
		if err != nil {
			return running, fmt.Errorf("%.40q is not a port number", e.Key)
		}
		keys := []mad.PKey{}
		for word := range strings.FieldsSeq(e.Value) {
			key, err := strconv.ParseUint(word, 0, 16)
			keys = append(keys, mad.PKey(key))
			if err != nil || len(keys) > maxPKeys {
				return running, fmt.Errorf("a partition table is up to %d keys such as 0x8001; %.40q does not fit", maxPKeys, word)
			}
		}
		running.PKeys[int(number)] = keys
	}
	return running, nil
}

// captureTwin returns nil for a lab that is no twin.
func captureTwin(l *lab.Lab) *twinItem {
	origin := l.Origin().Twin
	if origin == nil {
		return nil
	}
	item, seen := &twinItem{Inferred: origin.Inferred, Partitions: origin.PartitionsConf}, map[*fabric.Node]bool{}
	for chip := range l.Chips {
		if node := chip.Node(); !seen[node] && node.Powered() {
			seen[node], item.Chips = true, append(item.Chips, captureRunning(l.OwnIdentity(chip).NodeGUID, node))
		}
	}
	return item
}

func captureRunning(guid mad.GUID, node *fabric.Node) runningItem {
	item := runningItem{GUID: guid}
	if top := min(node.LinearTop(), mad.LastUnicastLID); top > 0 {
		routes := make([]uint8, top+1)
		for lid := range routes {
			routes[lid] = node.Route(mad.LID(lid))
		}
		item.Routes = hex.EncodeToString(routes)
	}
	for number := range node.Spec().Ports + 1 {
		port := node.Port(number)
		if port == nil {
			continue
		}
		if port.State() == mad.PortActive {
			item.Active = append(item.Active, number)
		} else if port.State() == mad.PortArmed {
			item.Armed = append(item.Armed, number)
		}
		if !port.IsEndPort() {
			continue
		}
		var keys []string
		for index := range maxPKeys {
			if key := port.PKey(index); key != 0 || index == 0 {
				keys = append(keys, fmt.Sprintf("0x%04x", uint16(key)))
			}
		}
		if !slices.Equal(keys, []string{"0xffff"}) {
			item.PKeys.add(strconv.Itoa(number), strings.Join(keys, " "))
		}
	}
	return item
}
