version: 1
touches:
  - {limb: left hand, surface: right hand, start: 0.2, end: 0.6, action: pin}
  - {limb: right hand, surface: torso, start: 0.7, action: weaken, strength: 0.3}
not_body: [Cape, "Backpack*"]
