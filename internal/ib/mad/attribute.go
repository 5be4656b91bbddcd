package mad

import (
	"cmp"
	"fmt"
)

// ClassAttribute is an attribute with the class that numbers it. Class 0 stands for every class.
type ClassAttribute struct {
	Class Class
	ID    Attribute
}

// attributeNames is the one table of them. name is the specification's; typed, if set, is what users type in its place.
var attributeNames = map[ClassAttribute]struct{ name, typed string }{
	{0, AttrClassPortInfo}: {name: "ClassPortInfo"},

	{ClassSubnet, AttrNodeDescription}: {name: "NodeDescription"},
	{ClassSubnet, AttrNodeInfo}:        {name: "NodeInfo"},
	{ClassSubnet, AttrSwitchInfo}:      {name: "SwitchInfo"},
	{ClassSubnet, AttrGUIDInfo}:        {name: "GUIDInfo"},
	{ClassSubnet, AttrPortInfo}:        {name: "PortInfo"},
	{ClassSubnet, AttrPKeyTable}:       {"P_KeyTable", "PKeyTable"},
	{ClassSubnet, AttrSLToVLTable}:     {"SLtoVLMappingTable", "SL2VLTable"},
	{ClassSubnet, AttrVLArbitration}:   {"VLArbitrationTable", "VLArbitration"},
	{ClassSubnet, AttrLinearTable}:     {"LinearForwardingTable", "LFT"},
	{ClassSubnet, AttrMulticastTable}:  {"MulticastForwardingTable", "MFT"},
	{ClassSubnet, AttrSMInfo}:          {name: "SMInfo"},
	{ClassSubnet, AttrLedInfo}:         {name: "LedInfo"},

	{ClassPerformance, AttrPortCounters}:           {name: "PortCounters"},
	{ClassPerformance, AttrPortCountersExtended}:   {name: "PortCountersExtended"},
	{ClassPerformance, AttrPortRcvErrorDetails}:    {name: "PortRcvErrorDetails"},
	{ClassPerformance, AttrPortXmitDiscardDetails}: {name: "PortXmitDiscardDetails"},
	{ClassPerformance, AttrPortXmitDataSL}:         {name: "PortXmitDataSL"},
	{ClassPerformance, AttrPortRcvDataSL}:          {name: "PortRcvDataSL"},
}

// String returns the specification's name, or else the number.
func (a ClassAttribute) String() string {
	if a.Class.Subnet() {
		a.Class = ClassSubnet
	}
	name := cmp.Or(attributeNames[a].name, attributeNames[ClassAttribute{ID: a.ID}].name)
	if name == "" {
		return fmt.Sprintf("attribute %#04x", uint16(a.ID))
	}
	return name
}

// AttributesByName returns the attributes under the names that users type.
func AttributesByName() map[string]ClassAttribute {
	byName := make(map[string]ClassAttribute, len(attributeNames))
	for attribute, names := range attributeNames {
		byName[cmp.Or(names.typed, names.name)] = attribute
	}
	return byName
}
