package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// detailAttribute is one of the PMA's optional attributes that break a counter down.
type detailAttribute struct {
	fields int
	total  func(port *fabric.Port, field int) uint64
	write  func(registers mad.PortDetails, field int, value uint64)
}

var detailAttributes = map[mad.Attribute]detailAttribute{
	mad.AttrPortRcvErrorDetails:    {mad.RcvErrorDetailCount, (*fabric.Port).RcvErrorDetail, mad.PortDetails.SetErrors},
	mad.AttrPortXmitDiscardDetails: {mad.XmitDiscardDetailCount, (*fabric.Port).XmitDiscardDetail, mad.PortDetails.SetErrors},
	mad.AttrPortXmitDataSL:         {mad.ServiceLevels, (*fabric.Port).XmitDataOnLevel, mad.PortDetails.SetWords},
	mad.AttrPortRcvDataSL:          {mad.ServiceLevels, (*fabric.Port).RcvDataOnLevel, mad.PortDetails.SetWords},
}

// detailRegister names one field. Each is reset on its own, and not with PortCounters.
type detailRegister struct {
	attribute mad.Attribute
	field     int
}

// portDetails serves those attributes, on the chips that have 64-bit data counters too (assumed).
func (a *Agent) portDetails(r request) mad.Status {
	id, registers := r.packet.MAD.Attribute(), mad.PortDetails(r.packet.MAD.PerformanceData())
	attribute, known := detailAttributes[id]
	if !known || !a.hasWideData() {
		return mad.StatusUnsupportedAttribute
	}
	first, last, valid := a.selectedPorts(r, registers.PortSelect())
	if !valid {
		return mad.StatusInvalidField
	}
	registers.ClearValues()
	for field := range attribute.fields {
		var sum uint64
		for number := first; number <= last; number++ {
			port, register := a.node.Port(number), detailRegister{id, field}
			total := attribute.total(port, field)
			if r.isSet() && registers.Selects(field) {
				a.cleared(port, true).clearDetail(register, total)
			}
			sum += total - a.cleared(port, false).details[register]
		}
		attribute.write(registers, field, sum)
	}
	return mad.StatusOK
}

func (c *clearedCounters) clearDetail(register detailRegister, total uint64) {
	if total == 0 {
		return
	}
	if c.details == nil {
		c.details = map[detailRegister]uint64{}
	}
	c.details[register] = total
}
