// The task of grey.cl, compiled both as OpenCL C and as C++. Pitches count elements.

struct GreyTask {
  struct {
    Address frame, grey;
  } at;
  int width, height;
  int frame_pitch, grey_pitch;
  int channels;
  int blue;  // The blue channel: 0 or 2.
};
