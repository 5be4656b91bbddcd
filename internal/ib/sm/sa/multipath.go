package sa

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// maxMultiPaths is the largest number that NumbPath can hold, and applies when it is not given.
const maxMultiPaths = 127

// multiPath answers with paths that are as independent as can be had: each
// goes to the pair whose ports the earlier ones have used least.
func (s *Server) multiPath(r *request) mad.Status {
	if !r.components.Has(mad.MultiPathSGIDCount | mad.MultiPathDGIDCount) {
		return mad.SAInsufficientComponents
	}
	query := mad.MultiPathRecord(r.data)
	q, status := s.newPathQuery(query.AsPath(r.components))
	if status != mad.StatusOK {
		return status
	}
	sources, count := int(query.SGIDCount()), int(query.SGIDCount())+int(query.DGIDCount())
	if sources == 0 || sources == count || count > query.GIDRoom() {
		return mad.SARequestInvalid
	}
	ends := make([]pathEnd, count)
	for index := range ends {
		port := s.portWithGID(query.GID(index))
		if port == nil || !acquainted(r.from, port) {
			return mad.SAInvalidGID
		}
		ends[index] = wholePort(port, query.GID(index).GUID())
	}
	if countLIDs(ends[:sources])*countLIDs(ends[sources:]) > maxPaths {
		return mad.SANoResources
	}
	most := maxMultiPaths
	if q.given.Has(mad.PathNumbPath) {
		most = int(query.NumbPath())
	}

	type pair struct {
		from, to int
		paths    []byte
	}
	var pairs []*pair
	for from := range sources {
		for to := sources; to < count; to++ {
			found := request{answer: answer{table: true}}
			q.addPaths(&found, ends[from], ends[to], most)
			if found.count > 0 {
				pairs = append(pairs, &pair{from, to, mad.SA(found.body).Data()})
			}
		}
	}
	uses := make([]int, count)
	for r.count < most && len(pairs) > 0 {
		best := slices.MinFunc(pairs, func(a, b *pair) int { return uses[a.from] + uses[a.to] - uses[b.from] - uses[b.to] })
		uses[best.from]++
		uses[best.to]++
		r.add(best.paths[:mad.PathRecordSize])
		best.paths = best.paths[mad.PathRecordSize:]
		if len(best.paths) == 0 {
			pairs = slices.DeleteFunc(pairs, func(p *pair) bool { return p == best })
		}
	}
	return mad.StatusOK
}
