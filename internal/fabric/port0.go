package fabric

// SetEnhancedPort0 changes the kind of a switch's management port, from its next power-on.
func (n *Node) SetEnhancedPort0(enhanced bool) { n.spec.EnhancedPort0 = enhanced && n.IsSwitch() }
