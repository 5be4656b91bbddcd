package mad

import "testing"

func TestAnAttributesNameDependsOnItsClass(t *testing.T) {
	for attribute, want := range map[ClassAttribute]string{
		{ClassSubnet, 0x12}:         "SwitchInfo",
		{ClassPerformance, 0x12}:    "PortCounters",
		{ClassSubnetDirected, 0x19}: "LinearForwardingTable",
		{ClassSA, 0x01}:             "ClassPortInfo",
		{ClassSubnet, 0xff90}:       "attribute 0xff90",
	} {
		if got := attribute.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if byName := AttributesByName(); len(byName) != len(attributeNames) || byName["LFT"] != (ClassAttribute{ClassSubnet, 0x19}) {
		t.Errorf("the typed names are %v", byName)
	}
}
