package umad

import "sync"

// readers are the hosts on which a program has looked at the adapter. True says that it has opened files
// of /sys, which have the counters; libibumad's own calls give only the ports' state.
type readers struct {
	mutex sync.Mutex
	hosts map[string]bool
}

func (r *readers) note(host string, files bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.hosts == nil {
		r.hosts = map[string]bool{}
	}
	r.hosts[host] = r.hosts[host] || files
}

// TakeReaders returns the hosts on which programs have looked at the adapter since the last call, and whether through files.
func (s *Server) TakeReaders() map[string]bool {
	s.readers.mutex.Lock()
	defer s.readers.mutex.Unlock()
	hosts := s.readers.hosts
	s.readers.hosts = nil
	return hosts
}
