package voltaire

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

var partitionParam = &cli.Param[string]{
	Name: "partition", Help: "The partition's name", Choices: partitionNames,
	Parse: func(sw *chassis.Chassis, word string) (string, error) {
		if sw.Config().SM.Partitions.Index(word) < 0 {
			return "", suggest.Unknown("partition", word, slices.Values(partitionNames(sw)))
		}
		return word, nil
	},
}

func partitionNames(sw *chassis.Chassis) []string {
	return cli.Each(sw.Config().SM.Partitions, func(partition sm.Partition) string { return partition.Name })
}

// memberParam is an end port's GUID, or a host's name, which stands for the ports of it that the SM has found.
var memberParam = &cli.Param[[]mad.GUID]{
	Name: "member", Help: "A port GUID (0x and hex digits), lid:21, or a host's name as its node description begins; h[3-20] names several",
	Parse: func(sw *chassis.Chassis, word string) (guids []mad.GUID, err error) {
		if strings.HasPrefix(strings.ToLower(word), "0x") {
			var guid mad.GUID
			err := guid.UnmarshalText([]byte(word))
			return []mad.GUID{guid}, err
		}
		wanted, err := names.Expand(strings.ToLower(word))
		if err != nil {
			return nil, err
		}
		administrator, err := runningSA(sw)
		if err != nil {
			return nil, errors.New("expected a port GUID: only a master SM knows the hosts' names")
		}
		known := hostsNamed(administrator.Topology(), wanted)
		for _, name := range wanted {
			found := known[name]
			if address, err := names.ParseAddress(name); names.IsAddress(name) && err == nil && administrator.Topology().At(address.LID) != nil {
				found = []mad.GUID{administrator.Topology().At(address.LID).GUID}
			}
			if found == nil {
				return nil, errors.New("expected a port GUID, or the name of a host that the SM has found" + either(len(wanted) > 1, "; "+name+" is none", ""))
			}
			guids = append(guids, found...)
		}
		return guids, nil
	},
}

// hostsNamed returns the ports of some hosts, whose names are in lower case. It runs for each word of a line, and so lists no others.
func hostsNamed(topology *subnet.Subnet, wanted []string) map[string][]mad.GUID {
	known := make(map[string][]mad.GUID, len(wanted))
	for _, name := range wanted {
		known[name] = nil
	}
	for port := range topology.EndPorts {
		host, _, _ := strings.Cut(port.Node.Description, " ")
		host = strings.ToLower(host)
		if guids, isWanted := known[host]; isWanted && port.Node.Switch == nil {
			known[host] = append(guids, port.GUID)
		}
	}
	return known
}

// checkPortGUID refuses the GUID of an adapter, which would be accepted and never match one of its ports.
func checkPortGUID(sw *chassis.Chassis, guid mad.GUID) error {
	administrator, _ := runningSA(sw)
	if administrator == nil || administrator.Port(guid) != nil || administrator.Topology().Node(guid) == nil {
		return nil
	}
	node := administrator.Topology().Node(guid)
	var ports []string
	for port := range node.EndPorts {
		ports = append(ports, fmt.Sprintf("%v for port %d", port.GUID, port.Number))
	}
	return fmt.Errorf("%v is the node GUID of %q, and members are ports; use %s", guid, node.Description, suggest.Or(ports))
}

func setMembers(membership *cli.Param[sm.Membership]) cli.Action {
	return func(c *cli.Call, sw *chassis.Chassis) error {
		guids := slices.Concat(memberParam.All(c)...)
		for _, guid := range guids {
			// One that got in earlier can still be taken out, or restored.
			if err := checkPortGUID(sw, guid); err != nil && membership.Of(c) != sm.NoMember && !c.Drafting() {
				return err
			}
		}
		return changePartition(func(c *cli.Call, partition *sm.Partition) { partition.SetMembers(membership.Of(c), guids...) })(c, sw)
	}
}

// warningOfIsolation wraps a command that can keep hosts from each other in the default partition.
func warningOfIsolation(do cli.Action) cli.Action {
	open := func(sw *chassis.Chassis) bool {
		return slices.ContainsFunc(sw.Config().SM.Partitions, func(p sm.Partition) bool { return p.IsDefault() && p.Others == sm.FullMember })
	}
	return func(c *cli.Call, sw *chassis.Chassis) error {
		before := open(sw)
		err := do(c, sw)
		switch {
		case !before || open(sw) || c.Drafting():
		case slices.ContainsFunc(sw.Config().SM.Partitions, sm.Partition.IsDefault):
			c.Linef("Warning: hosts that the default partition does not name can no longer reach each other in it.")
		default:
			c.Linef("Warning: without the default partition, hosts reach only the SM and their other partitions.")
			c.Linef("partition default restore brings it back.")
		}
		return err
	}
}

func partitionCommands() []cli.Command {
	name := cli.Phrase("name", "A letter, then letters, digits, - or _", 32)
	key := cli.Number[mad.PKey]("pkey", "The P_Key; its membership bit is ignored", 1, 0xffff)
	membership := cli.Choice("membership", "Limited members can talk only to full ones", sm.FullMember, sm.LimitedMember, sm.NoMember)
	ipoib := cli.Toggle("mode", "Whether the partition has a broadcast group", "enable", "disable")
	mtu := cli.Number("mtu", "The group's MTU in bytes", 256, 4096)
	sl := cli.Number[uint8]("sl", "The service level", 0, 15)
	saKey := hex64("key", "The key that trusted requests carry", cli.Unlogged)
	rate := cli.Parsed("rate", "The group's rate in Gb/s, such as 2.5, 10 or 20", "a link rate in Gb/s, such as 2.5, 10 or 20", func(word string) (float64, bool) {
		gbps, err := strconv.ParseFloat(word, 64)
		return gbps, err == nil && gbps != 0 && mad.RateOf(gbps).Gbps() == gbps
	})
	return []cli.Command{
		{
			Mode: topMode, Also: []*cli.Mode{smMode}, Syntax: "partition show [<partition>]", Params: cli.Params{partitionParam},
			Help: "List the partitions, or one with its members", Show: showPartitions,
		},
		{
			Mode: smMode, Syntax: "partition add <name> <pkey> [ipoib]", Params: cli.Params{name, key}, Help: "Make a partition without members",
			Flags: map[string]string{"ipoib": "With an IPoIB broadcast group"},
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				partition := sm.NewPartition(name.Of(c), key.Of(c))
				partition.IPoIB = c.Flag("ipoib")
				config.SM.Partitions = append(config.SM.Partitions, partition)
			}),
		},
		{
			Mode: smMode, Syntax: "partition delete <partition>", Params: cli.Params{partitionParam}, Help: "Delete a partition and its broadcast group",
			Do: warningOfIsolation(cli.Setting(func(c *cli.Call, config *chassis.Config) {
				index := config.SM.Partitions.Index(partitionParam.Of(c))
				config.SM.Partitions = slices.Delete(config.SM.Partitions, index, index+1)
			})),
		},
		{
			Mode: smMode, Syntax: "partition default restore", Help: "Make the default partition as the factory does",
			Do: cli.Setting(func(_ *cli.Call, config *chassis.Config) {
				others := slices.DeleteFunc(config.SM.Partitions, sm.Partition.IsDefault)
				config.SM.Partitions = slices.Insert(others, 0, sm.DefaultPartition())
			}),
		},
		{
			Mode: smMode, Syntax: "partition member set <partition> <membership> <member>...", Params: cli.Params{partitionParam, membership, memberParam},
			Help: "Put ports into a partition, or take them out",
			Do:   setMembers(membership),
		},
		{
			Mode: smMode, Syntax: "partition others set <partition> <membership>", Params: cli.Params{partitionParam, membership},
			Help: "Set the membership of the ports that a partition does not name",
			Do:   warningOfIsolation(changePartition(func(c *cli.Call, partition *sm.Partition) { partition.Others = membership.Of(c) })),
		},
		{
			Mode: smMode, Syntax: "partition ipoib set <partition> <mode> [rate <rate>] [mtu <mtu>]", Params: cli.Params{partitionParam, ipoib, rate, mtu},
			Help: "Set up a partition's IPoIB broadcast group",
			Do: changePartition(func(c *cli.Call, partition *sm.Partition) {
				partition.IPoIB, partition.RateGbps, partition.MTUBytes = ipoib.Of(c), rate.Or(c, partition.RateGbps), mtu.Or(c, partition.MTUBytes)
			}),
		},
		{
			Mode: smMode, Syntax: "partition sl set <partition> <sl>", Params: cli.Params{partitionParam, sl},
			Help: "Set the service level of a partition's paths and broadcast group",
			Do:   changePartition(func(c *cli.Call, partition *sm.Partition) { partition.SL = sl.Of(c) }),
		},
		{
			Mode: smMode, Syntax: "sm-info sa-key set <key>", Params: cli.Params{saKey}, Help: "Set the key that lets a request to the SA see keys and members",
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				if saKey.Of(c) == 0 {
					return errors.New("0 is what requests without a key carry; choose another")
				}
				return c.Set(func(config *chassis.Config) { config.SM.SAKey = saKey.Of(c) })
			},
		},
	}
}

func changePartition(change func(*cli.Call, *sm.Partition)) cli.Action {
	return cli.Setting(func(c *cli.Call, config *chassis.Config) {
		change(c, &config.SM.Partitions[config.SM.Partitions.Index(partitionParam.Of(c))])
	})
}

func showPartitions(c *cli.Call, sw *chassis.Chassis) {
	all := sw.Config().SM.Partitions
	shown := all
	if partitionParam.Given(c) {
		index := all.Index(partitionParam.Of(c))
		shown = all[index : index+1]
	}
	list := c.Table("Name", "P_Key", "Named ports", "Other ports", "SL", "IPoIB group")
	for _, p := range shown {
		list.Row(p.Name, fmt.Sprintf("0x%04x", p.PKey), decimal(len(p.Members)), string(p.Others), decimal(p.SL),
			either(p.IPoIB, fmt.Sprintf("%g Gb/s, MTU %d", p.RateGbps, p.MTUBytes), "none"))
	}
	list.OrElse("There are no partitions.")
	if !slices.ContainsFunc(all, sm.Partition.IsDefault) {
		c.Linef("The default partition (0x7fff) is missing: in it, ports reach only the SM.")
	}
	if partitionParam.Given(c) && len(shown[0].Members) > 0 {
		showPartitionMembers(c, sw, shown[0].Members)
	}
}

func showPartitionMembers(c *cli.Call, sw *chassis.Chassis, members []sm.Member) {
	c.Linef("")
	list := c.Table("Port GUID", "Membership", "Node")
	administrator, _ := runningSA(sw)
	for _, member := range members {
		node := "not found by this SM"
		if administrator != nil {
			if port := administrator.Port(member.Port); port != nil {
				node = fmt.Sprintf("%s port %d", port.Node.Description, port.Number)
			}
		}
		list.Row(member.Port.String(), string(member.Membership), node)
	}
}
