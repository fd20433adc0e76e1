"""The schema. `NNNN_*.sql` brings the tables to format NNNN, and never changes once it is released.

Views and triggers hold no data, so `views.sql` defines them anew after any migration.
"""
