// From labelled files to what training takes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sw/data/parallel.hpp"
#include "sw/vision/annotated.hpp"
#include "sw/vision/scenes.hpp"

namespace synapsex::vision {

/// Takes `share` of the images out of `set`, and returns them. Each class that is in two images or
/// more ends up on both sides if it can, and every class stays in `set`.
std::vector<AnnotatedImage> hold_out(AnnotatedSet& set, double share, std::uint64_t seed);

/// Takes the files of `validation` out of `training`, with a note. Returns false, and takes none,
/// if that would leave no box to train on.
bool keep_apart(AnnotatedSet& training, const AnnotatedSet& validation);

/// An input in the images' usual proportions, whose longer side is `size` rounded up. With a `size`
/// of 0 it is large enough for the class with the smallest objects, within reason.
nn::Shape choose_input(const AnnotatedSet& set, int size, const data::Effort& effort);

/// Throws InputError, naming the images that cannot be read.
std::vector<Example> read_examples(std::span<const AnnotatedImage> images, nn::Shape input,
                                   const data::Effort& effort);

/// The share of the objects that are smaller than a cell of the output.
double share_too_small(std::span<const Example> examples);

}  // namespace synapsex::vision
