package chassis

// loadSoftware starts the firmware of a card that has passed its self-test, and reports whether it could.
func (s *Slot) loadSoftware(say func(string)) bool {
	say("Booting " + s.chassis.model.Product + " software " + s.chassis.Software().Version)
	return true
}
