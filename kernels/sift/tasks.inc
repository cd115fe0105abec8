// SIFT's tasks, compiled both as OpenCL C and as C++. Pitches and offsets count elements.
//
// The pyramid is one buffer of floats from 0 to 255. An octave is its layers, one after another.

enum { kUpscalePrecise = 1, kUpscaleShifted, kUpscaleNone };

enum {
  kBorder = 5,         // No extremum is nearer an octave's edge.
  kRunPixels = 8,      // Searched together, or enlarged.
  kMostAngles = 18,    // Of 36 bins, no two neighbours are both peaks.
  kMostRadius = 280,   // Of a blur, with the greatest sigma and one layer.
  kTileRadius = 16,    // The most that a GPU's tiles blur by.
  kTileColumns = 224,  // With the radius on both sides, one for each work-item.
  kTileRows = 16,
  kStripColumns = 1024,
  kStripRows = 64,
};

struct Octave {
  long offset, layer_size;
  long first_place;  // How many places for an extremum the octaves before it have.
  int width, height, pitch;
};

struct EnlargeTask {
  struct {
    Address image, enlarged;
  } at;
  int is_float, image_width, image_height, image_pitch;
  int upscale, width, height, pitch;
};

struct BlurTask {
  struct {
    Address source, blurred;
    Address weights;  // From the centre outwards, with zeros up to kTileRadius.
    Address halved;   // If set, gets the pixels of even rows and columns.
  } at;
  int width, height, pitch, halved_pitch;
  int radius;
  int is_vertical;  // Only for a plain pass.
};

struct ExtremaTask {
  struct {
    Address pyramid, mask;
    Address extrema, keys, count;
  } at;
  struct Octave octave;
  struct Framing framing;
  int number;  // The octave's, where 0 has the image's size.
  int layers, capacity;
  float least_difference, contrast_threshold, edge_threshold, sigma;
};

// The stages from sorted extrema to descriptors.
struct KeypointsTask {
  struct {
    Address pyramid, octaves;
    Address extrema, keys, order, extremum_count;
    Address angles, angle_counts, starts, total;
    Address keypoints, count, wanted, descriptors;
  } at;
  struct Framing framing;
  int first_number, octaves, layers;
  int extremum_capacity, capacity, most;
  int workers;
  int takes_root;
  float sigma;
};
