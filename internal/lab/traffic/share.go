package traffic

// sharingRounds is how often bandwidth that some streams cannot use is offered to the others.
const sharingRounds = 8

// sharing slows streams until every link can carry them, as credits do: InfiniBand drops
// nothing for want of bandwidth. A full link is divided in proportion to what is offered.
// Only links that are offered more than they can carry take part, with the streams that cross them.
type sharing struct {
	// links has one for each direction of the load.
	links  []sharedLink
	claims []claim
	// crossed has the full links of each claim.
	crossed []int32
}

type sharedLink struct{ spare, wanted, share float64 }

// claim is a stream that may yet get more.
type claim struct {
	stream, first, last int32
	// offered is by all its pairs, and granted is the part of that which it has got.
	offered, granted float64
}

func (s *sharing) share(all *load) {
	s.findClaims(all)
	for round := 0; round < sharingRounds && len(s.claims) > 0; round++ {
		s.grant(all.streams)
		s.dropFinished()
	}
}

func (s *sharing) findClaims(all *load) {
	s.links, s.claims, s.crossed = s.links[:0], s.claims[:0], s.crossed[:0]
	for i := range all.directions {
		s.links = append(s.links, sharedLink{spare: all.directions[i].capacity, wanted: all.wanted[i]})
	}
	for i := range all.streams {
		stream, first := &all.streams[i], len(s.crossed)
		for _, index := range all.paths[stream.first:stream.last] {
			if link := &s.links[index]; link.wanted > link.spare+negligibleGbps {
				s.crossed = append(s.crossed, index)
			}
		}
		stream.gbps = stream.offered
		if len(s.crossed) > first {
			s.claims = append(s.claims, claim{stream: int32(i), first: int32(first), last: int32(len(s.crossed)), offered: stream.offered * stream.pairs})
		}
	}
}

// grant gives each claim its share of what its fullest link has to spare.
func (s *sharing) grant(streams []stream) {
	links := s.links
	for i := range links {
		if link := &links[i]; link.wanted > 0 {
			link.share, link.wanted = max(link.spare, 0)/link.wanted, 0
		}
	}
	for i := range s.claims {
		c := &s.claims[i]
		more, crossed := 1-c.granted, s.crossed[c.first:c.last]
		for _, index := range crossed {
			more = min(more, links[index].share)
		}
		c.granted += more
		for _, index := range crossed {
			links[index].spare -= float64(more * c.offered)
		}
		streams[c.stream].gbps = streams[c.stream].offered * c.granted
	}
}

// dropFinished keeps the claims that want more and have room for it, and notes what they offer to each link.
func (s *sharing) dropFinished() {
	links, kept := s.links, s.claims[:0]
	for _, c := range s.claims {
		room, crossed := (1-c.granted)*c.offered, s.crossed[c.first:c.last]
		for _, index := range crossed {
			room = min(room, links[index].spare)
		}
		if room <= negligibleGbps {
			continue
		}
		kept = append(kept, c)
		for _, index := range crossed {
			links[index].wanted += c.offered
		}
	}
	s.claims = kept
}
