package oa

import (
	"encoding/binary"
	"fmt"
	"net"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var portStatusTitles = map[chassis.PortStatus]string{chassis.PortOK: "OK", chassis.PortMismatch: "Mismatch", chassis.PortNoConnect: "No Connect"}

func portMapCommands() []cli.Command {
	return []cli.Command{
		view("server port map [<blades>]", "the interconnect bay and port that each port of a blade leads to", cli.Assumed, blades.show(blades.ifPresent(mapServer)), blades),
		view("interconnect port map [<modules>]", "the blade behind each of a module's internal ports", cli.Assumed, modules.show(modules.ifPresent(mapModule)), modules),
	}
}

// deviceID is an InfiniBand port's GUID, written as HP writes a world-wide name.
func deviceID(port chassis.MappedPort) string {
	if port.GUID == 0 {
		return ""
	}
	return net.HardwareAddr(binary.BigEndian.AppendUint64(nil, uint64(port.GUID))).String()
}

func mapServer(c *cli.Call, b bay) {
	c.Linef("Blade #%d Port Map:", b.number)
	row := table(c, column{"Mezz", 4}, column{"Device", 13}, column{"Port", 4}, column{"Status", 10}, column{"Interconnect", 15}, column{"Device ID", 23})
	for _, port := range b.slot.PortMap() {
		leadsTo := either(port.Bay == 0, "None", fmt.Sprintf("Bay %d Port %d", port.Bay, port.ModulePort))
		row(strconv.Itoa(port.Mezzanine), mediumTitles[port.Medium], strconv.Itoa(port.Port), portStatusTitles[port.Status], leadsTo, deviceID(port))
	}
}

func mapModule(c *cli.Call, b bay) {
	c.Linef("Interconnect Module #%d Port Map:", b.number)
	field(c, "Type", moduleType(b))
	row := table(c, column{"Port", 4}, column{"Status", 10}, column{"Blade", 5}, column{"Mezz", 4}, column{"Mezz Port", 9}, column{"Device ID", 23})
	for _, port := range b.slot.Downlinks() {
		row(strconv.Itoa(port.ModulePort), portStatusTitles[port.Status], strconv.Itoa(port.Blade.Bay()), strconv.Itoa(port.Mezzanine), strconv.Itoa(port.Port), deviceID(port))
	}
}
