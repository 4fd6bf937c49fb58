//! Fuzzy c-means, TSK antecedents and the feature map.
