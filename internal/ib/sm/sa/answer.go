package sa

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// The model stands still while a query is answered, so both the answer and the search for it are bounded.
const (
	maxAnswerBytes = 16 << 20
	maxPaths       = 1 << 17
	maxProbes      = 1 << 16
)

// answer gathers the records of a response.
type answer struct {
	// table is false for the methods that return exactly one record.
	table      bool
	recordSize int
	count      int
	// body starts with room for the header.
	body     []byte
	overflow mad.Status
}

// add copies a record into the answer, and reports whether there is any point in adding more.
func (a *answer) add(record []byte) bool {
	switch {
	case !a.table && a.count > 0:
		a.overflow = mad.SATooManyRecords
	case len(a.body)+len(record) > maxAnswerBytes:
		a.overflow = mad.SANoResources
	default:
		if a.body == nil {
			a.body = make([]byte, mad.SAHeaderSize, mad.Size)
		}
		if cap(a.body)-len(a.body) < len(record) {
			a.body = slices.Grow(a.body, len(a.body))
		}
		a.body, a.recordSize = append(a.body, record...), len(record)
		a.count++
	}
	return a.overflow == mad.StatusOK
}

// message returns the response to a request. A refusal repeats the request's record.
func (a *answer) message(request mad.SA, status mad.Status) mad.MAD {
	if status == mad.StatusOK {
		status = a.overflow
	}
	if status == mad.StatusOK && !a.table && a.count == 0 {
		status = mad.SANoRecords
	}
	request.Answer(status)
	if status != mad.StatusOK {
		return mad.MAD(request[:mad.Size])
	}
	response := mad.SA(a.body)
	if response == nil {
		response = make(mad.SA, mad.SAHeaderSize)
	}
	copy(response, request[:mad.SAHeaderSize])
	response.SetRecordSize((a.recordSize + 7) &^ 7)
	if !a.table {
		return mad.MAD(response[:mad.Size])
	}
	response.MarkTable()
	return mad.MAD(response)
}

// search compares candidate records with the components that a request gives.
type search struct {
	*request
	mask []byte
	// record is the candidate, which the caller fills in.
	record []byte
}

// search starts a search by all components but those that the caller checks itself.
func (r *request) search(layout mad.Layout, except mad.Components) search {
	return search{r, layout.Mask(r.components &^ except), make([]byte, layout.Size())}
}

// matches compares the first n bytes of the candidate.
func (s search) matches(n int) bool {
	for i, mask := range s.mask[:n] {
		if (s.record[i]^s.data[i])&mask != 0 {
			return false
		}
	}
	return true
}

// offer adds the candidate if it matches, and reports whether the search should go on.
func (s search) offer() bool { return !s.matches(len(s.record)) || s.add(s.record) }

// portSearch is a search for tables of ports, whose port numbers mean something only on a switch.
type portSearch struct {
	search
	adapterMask []byte
}

func (r *request) portSearch(layout mad.Layout, numbers mad.Components) portSearch {
	return portSearch{r.search(layout, mad.RecordLID), layout.Mask(r.components &^ (mad.RecordLID | numbers))}
}

func (s portSearch) at(port *subnet.Port) search {
	if port.Node.Switch == nil {
		s.mask = s.adapterMask
	}
	return s.search
}

// named yields the end ports that a request may see, or the one that its first component names.
func (s *Server) named(r *request) func(func(*subnet.Port) bool) {
	return func(yield func(*subnet.Port) bool) {
		if r.components.Has(mad.RecordLID) {
			if port := s.topology.At(mad.Record(r.data).LID()); port != nil && acquainted(r.from, port) {
				yield(port)
			}
			return
		}
		for port := range s.endPorts {
			if acquainted(r.from, port) && !yield(port) {
				return
			}
		}
	}
}

// endPorts yields the ports that have an address, in its order.
func (s *Server) endPorts(yield func(*subnet.Port) bool) {
	for lid, port := range s.topology.ByLID {
		if port != nil && port.LID == mad.LID(lid) && !yield(port) {
			return
		}
	}
}

// namedPorts is like named, but yields every port of a switch.
func (s *Server) namedPorts(r *request) func(func(*subnet.Port) bool) {
	return func(yield func(*subnet.Port) bool) {
		for end := range s.named(r) {
			ports := end.Node.Ports
			if end.Node.Switch == nil {
				ports = ports[end.Number : end.Number+1 : end.Number+1]
			}
			for i := range ports {
				if ports[i].Info != nil && !yield(&ports[i]) {
					return
				}
			}
		}
	}
}
