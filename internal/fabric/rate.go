package fabric

// Degraded reports a link that is up, but narrower or slower than both its ports could be.
func (p *Port) Degraded() bool {
	return p.peer != nil &&
		(p.widthActive != (p.widthSupported&p.peer.widthSupported).Widest() || p.speedActive != (p.speedSupported&p.peer.speedSupported).Fastest())
}
