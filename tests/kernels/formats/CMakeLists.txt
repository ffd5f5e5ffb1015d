wsesim_test(formats wsesim_formats)
