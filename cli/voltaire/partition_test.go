package voltaire

import (
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
)

func inSMMode(lines ...string) []string { return append([]string{"config", "sm"}, lines...) }

func TestPartitionsAreConfiguredAndShown(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.Run(inSMMode("partition add storage 0x8010 ipoib", "partition member set storage full h1", "partition member set storage limited h2 0x1234",
		"partition ipoib set storage enable mtu 1024 rate 2.5", "partition sl set storage 3")...)
	o.Settle()
	o.shows("storage 0x0010 3 none 3 2.5 Gb/s, MTU 1024", "partition show")
	o.shows("limited h2 HCA-1 port 1 0x0000000000001234 limited not found", "partition show storage")
	o.shows("0xc001 ff12:401b:8010::ffff:ffff 0x8010 2.5 Gb/s 1024 3 0 partition", "multicast show")

	o.Run(inSMMode("partition member set storage none h2 0x1234", "partition others set storage limited")...)
	o.shows("storage 0x0010 1 limited", "partition show")

	o.refused("already has P_Key 0x0010", inSMMode("partition add other 16")...)
	o.refused("already a partition named", inSMMode("partition add STORAGE 17")...)
	o.refused("use 0x0001 to 0x7fff", inSMMode("partition add other 0x8000")...)
	o.refused("a name is a letter", inSMMode("partition add 9lives 17")...)
	o.refused("use 256, 512", inSMMode("partition ipoib set storage enable mtu 1500")...)
	o.refused("link rate", inSMMode("partition ipoib set storage enable rate NaN")...)
	o.refused("name of a host", inSMMode("partition member set storage full nobody")...)
	o.refused("storage", inSMMode("partition delete storag")...)
	o.shows("storage 0x0010 1 limited 3 2.5 Gb/s, MTU 1024", "partition show")
}

func TestRefusedJoinsAreExplained(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("0xc000 ff12:401b:ffff::ffff:ffff 0xffff 10 Gb/s 2048 0 96 partition", "multicast show")
	o.shows("h96 HCA-1", "multicast members show 0xc000")
	o.refused("no group has MLID 0xc001", "multicast members show 0xc001")
	o.InRoom(func(l *lab.Lab) error {
		_, err := l.AddFault(lab.FaultSpec{Kind: "dead-lanes", Target: "h7/1"})
		return err
	})
	o.shows("the port runs at 2.5 Gb/s (1X SDR), the group at 10 Gb/s", "multicast refused show")
	o.shows("refused: 1.", "multicast show")

	o.Run(inSMMode("partition delete default")...)
	o.Settle()
	o.shows("default partition (0x7fff) is missing", "partition show")
	o.shows("partition 0x7fff is not configured", "multicast refused show")

	o.Run(inSMMode("partition default restore", "partition ipoib set default enable rate 2.5")...)
	o.Settle()
	o.shows("No port has been refused", "multicast refused show")

	o.Run(inSMMode("sm-info mode set disable")...)
	o.refused("ask the master SM", "multicast show")
}
