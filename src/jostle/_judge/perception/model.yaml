# What viewers notice, for jostle. Edit a copy and pass it to --model.
# A table that your file leaves out keeps the values that jostle ships with.
#
# Every value has a basis:
#   published     it is in the source that its table names
#   interpolated  it was read off between published values
#   assumed       it is a guess
#   measured      it comes from a study of your own
#   simulated     it comes from simulated observers, and says nothing about people
version: 1

push:
  # The share who accept a reaction that is t ms early or late is
  # 1 / (1 + exp((t - half_ms) / width_ms)).
  timing:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.1
    half_ms: {value: 150, basis: published}
    half_without_contact_ms: {value: 200, basis: published}
    # The slope. This one has a push on time accepted about as often as the paper's real ones.
    width_ms: {value: 100, basis: assumed}

  # Shares run straight from one point to the next, and stay level after the last.
  force:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.2
    points:  # at: levels between the push and the reaction, either way
      - {at: 0, share: 0.82, basis: published}
      - {at: 1, share: 0.70, basis: published}
      - {at: 2, share: 0.35, basis: published}
      - {at: 4, share: 0.05, basis: assumed}

  angle:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.3
    points:  # at: degrees between the push and the reaction, either way
      - {at: 0, share: 0.83, basis: published}
      - {at: 22, share: 0.71, basis: published}
      - {at: 45, share: 0.61, basis: published}
      - {at: 67, share: 0.41, basis: published}
      - {at: 110, share: 0.05, basis: assumed}

# How much a wrinkle adds to realism, from 0 to 1, is the product of seven shares.
# The study gives the direction of the first four and no coefficients, so every value is ours.
# It used ambient light only: for a lit scene, where shading shows folds, this is an extrapolation.
wrinkles:
  speed:
    source: A perceptual study of dynamic wrinkles; most gain in slow motion, almost none in fast
    points:  # at: body heights a second about the hips, of the cloth or else of the limbs
      - {at: 0, share: 1.0, basis: assumed}
      - {at: 0.25, share: 1.0, basis: assumed}
      - {at: 0.4, share: 0.6, basis: assumed}
      - {at: 0.75, share: 0.12, basis: assumed}
      - {at: 1.5, share: 0.03, basis: assumed}

  angle:
    source: A perceptual study of dynamic wrinkles; most gain at 90 degrees, less at 45, almost none at 0
    points:  # at: degrees between the line of sight and the plane of the wrinkles' profile
      - {at: 0, share: 0.05, basis: assumed}
      - {at: 45, share: 0.6, basis: assumed}
      - {at: 90, share: 1.0, basis: assumed}

  brightness:
    source: A perceptual study of dynamic wrinkles; a large gain on white, no significant one on black
    points:  # at: the cloth's lightness, CIE L*, from 0 for black to 100 for white
      - {at: 0, share: 0.03, basis: assumed}
      - {at: 10, share: 0.05, basis: assumed}
      - {at: 30, share: 0.5, basis: assumed}
      - {at: 90, share: 1.0, basis: assumed}

  contrast:
    source: A perceptual study of dynamic wrinkles; the darker the skin beside a white top, the more gain
    points:  # at: the difference in lightness between cloth and skin
      - {at: 0, share: 0.7, basis: assumed}
      - {at: 60, share: 1.0, basis: assumed}

  # The study kept one distance, and left the next three open.
  size:
    points:  # at: pixels from one crest to the next. Under two cannot be drawn
      - {at: 0, share: 0.0, basis: assumed}
      - {at: 2, share: 0.0, basis: assumed}
      - {at: 8, share: 1.0, basis: assumed}

  height:
    points:  # at: the wrinkles' height in pixels
      - {at: 0, share: 0.0, basis: assumed}
      - {at: 2, share: 1.0, basis: assumed}

  facing:
    points:  # at: degrees between the cloth's normal and the way to the camera; 180 is behind
      - {at: 0, share: 1.0, basis: assumed}
      - {at: 110, share: 1.0, basis: assumed}
      - {at: 160, share: 0.0, basis: assumed}

  # Wrinkles that score under `least` are dropped. They come and go over `fade_ms`.
  detail:
    least: {value: 0.1, basis: assumed}
    fade_ms: {value: 300, basis: assumed}
