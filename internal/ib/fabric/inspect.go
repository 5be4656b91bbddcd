package fabric

// Name tells the cable or trace from all others of its lab.
func (l *Link) Name() string { return l.name }

// Flaps reports whether the link keeps going down by itself and coming back, for another reason than symbol errors.
func (l *Link) Flaps() bool {
	for defect := range l.activeDefects {
		if (defect.FlapPeriod > 0 || defect.SpeedPeriod > 0) && (l.phase != silent || defect.open) {
			return true
		}
	}
	return false
}
