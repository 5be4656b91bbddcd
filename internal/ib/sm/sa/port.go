package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

// someCapabilities in the modifier asks for ports that have at least the given capabilities.
const someCapabilities = 1 << 31

func (s *Server) portRecords(r *request) mad.Status {
	query := mad.PortInfoRecord(r.data)
	var needed mad.Capability
	var needed2 uint16
	except := mad.RecordLID
	if r.modifier&someCapabilities != 0 {
		except |= mad.PortRecordCapabilities | mad.PortRecordCapabilities2
		if r.components.Has(mad.PortRecordCapabilities) {
			needed = query.Info().Capabilities()
		}
		if r.components.Has(mad.PortRecordCapabilities2) {
			needed2 = query.Info().Capabilities2()
		}
	}
	found := r.search(mad.PortInfoLayout, except)
	record := mad.PortInfoRecord(found.record)
	if r.components.Has(mad.PortRecordOptions) {
		record.SetOptions(query.Options())
	}
	for port := range s.namedPorts(r) {
		if port.Info.Capabilities()&needed != needed || port.Info.Capabilities2()&needed2 != needed2 {
			continue
		}
		mad.Record(record).SetLID(port.EndPort().LID)
		record.SetPort(port.Number)
		copy(record.Info(), port.Info)
		if !r.trusted {
			record.Info().SetMKey(0)
		}
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}
